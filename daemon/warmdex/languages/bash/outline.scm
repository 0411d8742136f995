(comment) @comment

(function_definition name: (word) @name) @function

(declaration_command "readonly" (variable_assignment name: (variable_name) @name)) @constant
(declaration_command (variable_assignment name: (variable_name) @name)) @variable
(program (variable_assignment name: (variable_name) @name) @variable)
(if_statement (variable_assignment name: (variable_name) @name) @variable)
