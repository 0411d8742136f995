(comment) @comment

(namespace_definition name: (namespace_name) @path body: (compound_statement)) @module
(class_declaration name: (name) @name) @class
(interface_declaration name: (name) @name) @interface
(trait_declaration name: (name) @name) @trait
(enum_declaration name: (name) @name) @enum

(function_definition name: (name) @name) @function
(method_declaration name: (name) @name) @method
(assignment_expression left: (variable_name (name) @name) right: [(anonymous_function) (arrow_function)]) @function

(property_element name: (variable_name (name) @name)) @field
(property_promotion_parameter name: [(variable_name (name) @name) (by_ref (variable_name (name) @name))]) @field @promoted
(enum_case name: (name) @name) @field
(const_element . (name) @name) @constant
(function_call_expression
  function: [(name) (qualified_name)] @_function
  arguments: (arguments . (argument [(string . (string_content) @name .) (encapsed_string . (string_content) @name .)]))
  (#any-of? @_function "define" "\\define")) @constant
(program (expression_statement (assignment_expression left: (variable_name (name) @name)) @variable))
