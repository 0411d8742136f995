(class_definition name: (identifier) @name) @class
(class_definition (mixin_application_class (identifier) @name)) @class
(mixin_declaration (identifier) @name) @trait
(enum_declaration name: (identifier) @name) @enum
(enum_constant name: (identifier) @name) @field
(extension_declaration name: (identifier) @name) @class
(extension_declaration !name "on" . (type_identifier) @name) @scope
(extension_type_declaration name: (identifier) @name) @class
(representation_declaration name: (identifier) @name) @field
(type_alias (type_identifier) @name . [(type_parameters) (formal_parameter_list) "="]) @type

[
  (function_signature name: (identifier) @name)
  (getter_signature name: (identifier) @name)
  (setter_signature name: (identifier) @name)
  (operator_signature "operator" . _ @name)
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))
] @function

(program (const_builtin) . (type_identifier)? . (type_arguments)? .
  (static_final_declaration_list (static_final_declaration . (identifier) @name)) @constant)
(static_final_declaration_list (static_final_declaration . (identifier) @name)) @variable
(initialized_identifier_list (initialized_identifier . (identifier) @name)) @variable

; The grammar has no node for a whole function or a whole top-level variable.
(function_body) @continuation
(annotation) @attribute
(program
  [
    "external" "late" "." (const_builtin) (final_builtin) (inferred_type)
    (type_identifier) (type_arguments) (nullable_type) (function_type) (record_type) (void_type)
  ] @attribute)

[(function_body) (function_expression)] @local
[(comment) (documentation_comment)] @comment
