(comment) @comment
; The grammar puts a heredoc's body after the statement that opens it.
(heredoc_body) @continuation

(module name: (_) @path) @module
(class name: (_) @path) @class
(assignment
  left: [(constant) (scope_resolution)] @path
  right: (call receiver: (constant) @_factory method: (identifier) @_method)
  (#any-of? @_factory "Class" "Data" "Struct")
  (#any-of? @_method "new" "define")) @class

(program (method name: (_) @name) @function)
(program (singleton_method object: (constant) @container name: (_) @name) @method)
; The span takes in the `private` of `private def name`.
(call !receiver arguments: (argument_list . [(method name: (_) @name) (singleton_method name: (_) @name)] .)) @method
(method name: (_) @name) @method
(singleton_method name: (_) @name) @method
(alias name: [(identifier) @name (operator) @name (simple_symbol) @path]) @method
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @path)
  (#any-of? @_macro "alias_method" "define_method" "define_singleton_method")) @method

(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @path .)
  block: (_)
  (#any-of? @_macro "let" "let!" "subject" "subject!")) @method

(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list (simple_symbol) @path)
  (#match? @_macro "^(attr|[cm]?attr_(accessor|reader|writer)|class_attribute)$")) @variable
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @path)
  (#any-of? @_macro "belongs_to" "has_and_belongs_to_many" "has_many" "has_one")) @variable
(call
  !receiver
  method: (identifier) @_macro
  arguments: (argument_list . (simple_symbol) @path . (lambda) .)
  (#eq? @_macro "scope")) @method
(call
  receiver: (constant) @_factory
  method: (identifier) @_method
  arguments: (argument_list (simple_symbol) @path @field)
  (#any-of? @_factory "Data" "Struct")
  (#any-of? @_method "new" "define"))
(assignment left: [(constant) (scope_resolution)] @path) @constant
(assignment left: (class_variable) @path) @variable
(program (assignment left: (global_variable) @name) @variable)
([(assignment left: (instance_variable) @name) (operator_assignment left: (instance_variable) @name)] @implicit)
(assignment left: (left_assignment_list (instance_variable) @name)) @implicit

; RSpec and Minitest
(call
  !receiver
  method: (identifier) @_runner
  arguments: (argument_list . [(string) (constant) (scope_resolution)] @name)
  block: (_)
  (#match? @_runner "^(describe|context|feature|shared_(context|examples(_for)?)|it|specify|example|scenario|test)$")) @test
(call
  receiver: (constant) @_library
  method: (identifier) @_runner
  arguments: (argument_list . [(string) (constant) (scope_resolution)] @name)
  block: (_)
  (#eq? @_library "RSpec")
  (#match? @_runner "^(describe|feature|shared_(context|examples(_for)?))$")) @test
