[(comment) (multiline_comment)] @comment
(statements) @local

(class_declaration declaration_kind: "extension" name: (user_type) @path) @scope
(class_declaration declaration_kind: "struct" name: (type_identifier) @name) @struct
(class_declaration declaration_kind: "enum" name: (type_identifier) @name) @enum
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (type_identifier) @name) @interface
(typealias_declaration name: (type_identifier) @name) @type
(associatedtype_declaration name: (type_identifier) @name) @type

(function_declaration
  name: [
    (simple_identifier) (custom_operator) (bang)
    "==" "!=" "===" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" "+=" "-=" "*=" "/=" "&" "|" "^" "~" "<<" ">>"
  ] @name) @function
(protocol_function_declaration name: (simple_identifier) @name) @method
(init_declaration "init" @name) @method
(deinit_declaration "deinit" @name) @method
(subscript_declaration "subscript" @name) @method
(macro_declaration (simple_identifier) @name) @macro

(property_declaration name: (pattern (simple_identifier) @name) computed_value: (computed_property)) @function
(property_declaration (value_binding_pattern "let") name: (pattern (simple_identifier) @name)) @constant
(property_declaration name: (pattern (simple_identifier) @name)) @variable
(protocol_property_declaration name: (pattern (simple_identifier) @name)) @field
(enum_entry name: (simple_identifier) @name) @field
