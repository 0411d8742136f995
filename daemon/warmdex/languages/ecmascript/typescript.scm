; Also serves TSX. The rest is in ecmascript.scm.

(class_body (decorator) @attribute)

(abstract_class_declaration name: (type_identifier) @name) @class
(interface_declaration name: (type_identifier) @name) @interface
(type_alias_declaration name: (type_identifier) @name) @type
(enum_declaration name: (identifier) @name) @enum
(internal_module name: [(identifier) (nested_identifier)] @path) @module
(module name: [(identifier) @path (nested_identifier) @path (string (string_fragment) @name)]) @module

(function_signature name: (identifier) @name) @function
(variable_declarator
  name: (identifier) @name
  value: [
    (as_expression (parenthesized_expression [(arrow_function) (function_expression)]))
    (satisfies_expression (parenthesized_expression [(arrow_function) (function_expression)]))
  ]) @function

(abstract_method_signature name: (property_identifier) @name) @method
(class_body (method_signature name: (property_identifier) @name) @method)
(public_field_definition
  name: [(property_identifier) (private_property_identifier)] @name
  value: [
    (arrow_function)
    (function_expression)
    (call_expression function: (identifier) arguments: (arguments . (arrow_function)))
  ]) @method
(public_field_definition name: [(property_identifier) (private_property_identifier)] @name) @field

; Only a named type has members: an object type in a signature has none.
(interface_body (method_signature name: (property_identifier) @name) @method)
(interface_body (property_signature name: (property_identifier) @name) @field)
(type_alias_declaration
  value: (object_type
    [
      (method_signature name: (property_identifier) @name) @method
      (property_signature name: (property_identifier) @name) @field
    ]))
(enum_body name: (property_identifier) @name @field)
(enum_assignment name: (property_identifier) @name) @field

(ambient_declaration (lexical_declaration (variable_declarator name: (identifier) @name) @constant))
(ambient_declaration (variable_declaration (variable_declarator name: (identifier) @name) @variable))
(internal_module
  body: (statement_block
    (lexical_declaration
      (variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function)))
(internal_module body: (statement_block (lexical_declaration (variable_declarator name: (identifier) @name) @constant)))

; `constructor(private cart: Cart)`
(required_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name) @implicit
(optional_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name) @implicit
