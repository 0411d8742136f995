[(line_comment) (multiline_comment)] @comment
; On a line of its own, an accessor is the property's sibling.
[(getter) (setter)] @continuation
[(getter) (setter) (anonymous_initializer) (lambda_literal) (anonymous_function)] @local

(class_declaration "interface" (type_identifier) @name) @interface
(class_declaration (type_identifier) @name (enum_class_body)) @enum
(class_declaration (type_identifier) @name) @class
(object_declaration (type_identifier) @name) @class
(object_literal) @scope
(type_alias (type_identifier) @name) @type

; After `class A : I by x`, the grammar takes the body for a lambda.
(explicit_delegation (call_expression (call_suffix (annotated_lambda (lambda_literal (statements) @scope)))))

(source_file (function_declaration receiver: (receiver_type) @container (simple_identifier) @name) @method)
(function_declaration (simple_identifier) @name) @function
(secondary_constructor "constructor" @name) @method

(class_body
  (property_declaration (variable_declaration (simple_identifier) @name)) @method
  .
  [(getter (function_body)) (setter (function_body))])
(property_declaration (variable_declaration (simple_identifier) @name) (getter (function_body))) @function
(property_declaration (binding_pattern_kind "val") (variable_declaration (simple_identifier) @name)) @constant
(property_declaration (variable_declaration (simple_identifier) @name)) @variable
(class_parameter (binding_pattern_kind) (simple_identifier) @name ":") @field
(enum_entry (simple_identifier) @name) @field
