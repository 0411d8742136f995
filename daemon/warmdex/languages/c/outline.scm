; Also serves C++, after its own query.

(comment) @comment

(preproc_def name: (identifier) @name) @macro
(preproc_function_def name: (identifier) @name) @macro

(struct_specifier name: (_) @path body: (field_declaration_list)) @struct
(union_specifier name: (_) @path body: (field_declaration_list)) @struct
(enum_specifier name: (_) @path body: (enumerator_list)) @enum
(type_definition
  type: [(struct_specifier !name) (union_specifier !name)]
  declarator: (type_identifier) @name @struct)
(type_definition type: (enum_specifier !name) declarator: (type_identifier) @name @enum)
(type_definition declarator: (_) @path @type)
(enumerator name: (identifier) @name) @constant

; A bare name before a block is a macro that the grammar took for a function.
(function_definition declarator: [(function_declarator) (pointer_declarator)] @path) @function
; `TEST(name) { ... }`, unlike a loop macro, stands outside any function.
(translation_unit (function_definition declarator: (parenthesized_declarator (identifier) @name)) @function)
(function_definition body: (compound_statement) @local)
(translation_unit (compound_statement) @local)

; Prototypes and `extern` only announce what is defined elsewhere.
(function_declarator declarator: [(identifier) (field_identifier)] @ignore)
(declaration
  (storage_class_specifier "extern")
  declarator: [(identifier) (pointer_declarator) (array_declarator) (function_declarator)] @ignore)

(field_declaration declarator: (_) @path @field)
(declaration (type_qualifier ["const" "constexpr"]) declarator: (init_declarator) @path @constant)
(translation_unit (declaration declarator: (_) @path @variable))
(declaration_list (declaration declarator: (_) @path @variable))
(preproc_if (declaration declarator: (_) @path @variable))
(preproc_ifdef (declaration declarator: (_) @path @variable))
(preproc_elif (declaration declarator: (_) @path @variable))
(preproc_else (declaration declarator: (_) @path @variable))
