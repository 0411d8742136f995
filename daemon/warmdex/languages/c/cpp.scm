; The rest is in outline.scm.

(namespace_definition name: (_) @path) @module
(class_specifier name: (_) @path body: (field_declaration_list)) @class
(alias_declaration name: (type_identifier) @name) @type
(concept_definition name: (identifier) @name) @interface
(lambda_expression) @local

(function_definition
  declarator: [
    (qualified_identifier)
    (function_declarator declarator: (qualified_identifier))
    (pointer_declarator declarator: (function_declarator declarator: (qualified_identifier)))
    (reference_declarator (function_declarator declarator: (qualified_identifier)))
  ] @path) @method
(function_definition
  declarator: [(function_declarator) (pointer_declarator) (reference_declarator) (operator_cast)] @path) @function

; A pure virtual method is defined nowhere else.
(field_declaration
  declarator: [
    (function_declarator declarator: [(field_identifier) (operator_name)])
    (pointer_declarator declarator: (function_declarator))
    (reference_declarator (function_declarator))
  ] @path
  default_value: (number_literal)) @method

(function_declarator
  declarator: [(qualified_identifier) (operator_name) (destructor_name) (template_function)] @ignore)
