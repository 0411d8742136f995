(comment) @comment

(function_declaration name: (method_index_expression) @path) @method
(function_declaration name: [(identifier) (dot_index_expression)] @path) @function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @path)
  (expression_list . value: (function_definition))) @function
(field name: (identifier) @name value: (function_definition)) @function

(assignment_statement
  (variable_list . name: (identifier) @ignore)
  (expression_list
    .
    value: [
      (function_call name: (identifier) @_loader)
      (dot_index_expression table: (function_call name: (identifier) @_loader))
    ])
  (#eq? @_loader "require"))

(chunk (assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @path)) @variable)
(chunk (variable_declaration (assignment_statement (variable_list name: (identifier) @name)) @variable))
(chunk (variable_declaration (variable_list name: (identifier) @name)) @variable)
