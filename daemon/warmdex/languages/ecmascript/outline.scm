; What JavaScript and TypeScript share. It follows the language's own query.

(comment) @comment

(class_declaration name: (_) @name) @class
(variable_declarator name: (identifier) @name value: (class)) @class
(assignment_expression left: (member_expression) @path right: (class !name)) @class
(assignment_expression right: (class name: (_) @name)) @class
(export_statement "default" @name value: (class)) @class

(function_declaration name: (identifier) @name) @function
(generator_function_declaration name: (identifier) @name) @function
(export_statement "default" @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(method_definition name: [(property_identifier) (private_property_identifier) (computed_property_name)] @name) @method
(method_definition name: (string (string_fragment) @name)) @method

(variable_declarator
  name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function

; A call that takes a function may return anything. These are known to return a function...
(variable_declarator
  name: (identifier) @name
  value: (call_expression
    function: [(identifier) @_wrapper (member_expression property: (property_identifier) @_wrapper)]
    arguments: (arguments . [
      (arrow_function)
      (function_expression)
      (call_expression arguments: (arguments . [(arrow_function) (function_expression)]))
    ]))
  (#match? @_wrapper "^(memo|forwardRef|observer|useCallback|debounce|throttle|memoize|once|wrap|(with|wrap)[A-Z].*)$")) @function
; ...and at the top level, so do most other plain calls.
(program
  [
    (lexical_declaration
      (variable_declarator
        name: (identifier) @name
        value: (call_expression
          function: (identifier) @_wrapper
          arguments: (arguments . [(arrow_function) (function_expression)] .))) @function)
    (export_statement
      (lexical_declaration
        (variable_declarator
          name: (identifier) @name
          value: (call_expression
            function: (identifier) @_wrapper
            arguments: (arguments . [(arrow_function) (function_expression)] .))) @function))
  ]
  (#not-match? @_wrapper "^(set[A-Z]|create|computed$)"))

(assignment_expression
  left: (member_expression) @_target
  right: (function_expression name: (identifier) @name)
  (#eq? @_target "module.exports")) @function
(assignment_expression
  left: (member_expression object: (_) @_owner) @path
  right: [(arrow_function) (function_expression) (generator_function)]
  (#any-of? @_owner "exports" "module.exports" "window" "globalThis")) @function
(assignment_expression
  left: (member_expression) @path
  right: [
    (arrow_function)
    (function_expression)
    (generator_function)
    (assignment_expression right: [(arrow_function) (function_expression)])
  ]) @method
(assignment_expression
  left: (identifier) @name
  right: [(arrow_function) (function_expression) (generator_function)]) @function
(return_statement (function_expression name: (identifier) @name) @function)
(parenthesized_expression (function_expression name: (identifier) @name) @function)
(expression_statement (call_expression arguments: (arguments (function_expression name: (identifier) @name) @function)))

; `it("adds", () => {})`, also as `it.only(...)`, `test.describe(...)` and `it.each(table)(...)`
(call_expression
  function: [(identifier) (member_expression) (call_expression)] @_runner
  arguments: (arguments
    .
    [(string) (template_string)] @name
    [(arrow_function) (function_expression)])
  (#match? @_runner "^([fx]?(describe|it|test)|context|specify|suite)(\\.(concurrent|describe|each|failing|fails|for|only|parallel|runIf|sequential|serial|skip|skipIf|todo))*($|[(`<])")) @test

(pair
  key: [(property_identifier) @name (string . (string_fragment) @name .)]
  value: [(arrow_function) (function_expression) (generator_function)]) @method
(pair key: (property_identifier) @name value: (object)) @scope
(assignment_expression left: (member_expression) @path right: (object)) @scope

(variable_declarator
  name: [
    (identifier) @ignore
    (object_pattern [(shorthand_property_identifier_pattern) @ignore (pair_pattern value: (identifier) @ignore)])
  ]
  value: [
    (call_expression function: (identifier) @_loader)
    (call_expression function: (call_expression function: (identifier) @_loader))
    (member_expression object: (call_expression function: (identifier) @_loader))
    (await_expression (call_expression function: (import) @_loader))
  ]
  (#any-of? @_loader "require" "import"))

(program (lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant))
(program (lexical_declaration "let" (variable_declarator name: (identifier) @name) @variable))
(program (variable_declaration (variable_declarator name: (identifier) @name) @variable))
(export_statement (lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant))
(export_statement (lexical_declaration "let" (variable_declarator name: (identifier) @name) @variable))
(export_statement (variable_declaration (variable_declarator name: (identifier) @name) @variable))
(program
  [
    (lexical_declaration
      (variable_declarator
        name: [
          (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
          (array_pattern (identifier) @name)
        ]) @constant)
    (export_statement
      (lexical_declaration
        (variable_declarator
          name: [
            (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
            (array_pattern (identifier) @name)
          ]) @constant))
  ])
(program
  (expression_statement
    (assignment_expression
      left: (member_expression object: (_) @_owner) @path
      right: [(array) (call_expression) (new_expression) (number) (regex) (string) (template_string) (true) (false)]
      (#any-of? @_owner "exports" "module.exports")) @variable))
