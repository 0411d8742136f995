[(line_comment) (block_comment)] @comment
(attribute_item) @attribute

(struct_item name: (type_identifier) @name) @struct
(union_item name: (type_identifier) @name) @struct
(enum_item name: (type_identifier) @name) @enum
(trait_item name: (type_identifier) @name) @trait
(type_item name: (type_identifier) @name) @type
(associated_type name: (type_identifier) @name) @type
(impl_item type: (_) @path) @scope
; `mod name;` only brings in a file.
(mod_item name: (identifier) @name body: (declaration_list)) @module

(function_item name: (identifier) @name) @function
(trait_item body: (declaration_list (function_signature_item name: (identifier) @name) @method))
(macro_definition name: (identifier) @name) @macro

(const_item name: (identifier) @name) @constant
(static_item name: (identifier) @name) @variable
(field_declaration name: (field_identifier) @name) @field
(enum_variant name: (identifier) @name) @field

; Macros like `cfg_net! { ... }` hold ordinary items, which the grammar leaves as tokens.
(source_file (macro_invocation (token_tree . "{") @embedded))
(declaration_list (macro_invocation (token_tree . "{") @embedded))
((macro_invocation macro: (_) @_macro (token_tree (token_tree . "{") @embedded)) (#match? @_macro "cfg_if$"))
