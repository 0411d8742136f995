; The grammar lists the pieces of `a.b(c)` and of `p.List<T>?` side by side, so the value of either is its last piece.

; Libraries
(library_name (dotted_identifier_list) @package)
(dotted_identifier_list (identifier) @ignore)
(import_specification [(uri) @module (configurable_uri [(uri) @module (configuration_uri (uri) @module)])]) @import
(import_specification (identifier) @prefix) @import
(import_specification (combinator "show" (identifier) @name)) @import
(import_specification (combinator "hide" (identifier) @hidden)) @import
(library_export (configurable_uri [(uri) @module (configuration_uri (uri) @module)]) (#set! into "exports")) @import
(library_export (combinator "show" (identifier) @name)) @import
(library_export (combinator "hide" (identifier) @hidden)) @import
(part_directive (uri) @module (#set! into "file") (#set! form "part")) @import
(part_of_directive [(uri) (dotted_identifier_list)] @module (#set! form "library")) @import

; Types
(class_definition [name: (identifier) @name (mixin_application_class (identifier) @name)]
  (#set! own_constructors)) @class
[
  (mixin_declaration (identifier) @name)
  (enum_declaration name: (identifier) @name)
  (extension_type_declaration name: (identifier) @name)
] @class
(extension_declaration class: (type_identifier) @type . [(nullable_type) (extension_body)]) @extension
(extension_declaration (type_arguments) @type) @extension
(extension_declaration name: (identifier) @name) @extension
(extension_declaration) @extension
(superclass [(type_identifier) (type_arguments)] @base .)
(superclass [(type_identifier) (type_arguments)] @base . (mixins))
(mixin_application [(type_identifier) (type_arguments)] @base . (mixins))
(mixin_declaration [(type_identifier) (type_arguments)] @base . ["," (interfaces) (class_body)])
(interfaces [(type_identifier) (type_arguments)] @base .)
(interfaces [(type_identifier) (type_arguments)] @base . ",")
(mixins [(type_identifier) (type_arguments)] @mixin .)
(mixins [(type_identifier) (type_arguments)] @mixin . ",")
(type_parameter . (type_identifier) @type_parameter (type_bound)? @type)
(type_alias (type_identifier) @variable . [(type_parameters) (formal_parameter_list) "="])
(type_alias (type_identifier) @variable . (type_parameters)? . "="
  [(type_identifier) (type_arguments) (function_type)] @value .)
(type_alias) @function

; Functions
(function_signature name: (identifier) @name) @function
(function_signature (_) @type . name: (identifier)) @function
[(getter_signature name: (identifier) @name) (setter_signature name: (identifier) @name)] @property
(getter_signature (_) @type . name: (identifier)) @property
[(operator_signature) (function_expression) (function_type)] @function
(function_type (_) @type . [(type_parameters) (parameter_type_list)]) @function
[
  (constructor_signature (identifier) @name . (formal_parameter_list))
  (constant_constructor_signature (identifier) @name . (formal_parameter_list))
  (factory_constructor_signature (identifier) @name . (formal_parameter_list))
  (redirecting_factory_constructor_signature (identifier) @name . (formal_parameter_list))
] @constructor
(program [(function_signature) @function (getter_signature) @property (setter_signature) @property]
  . (function_body) @until)
(lambda_expression (function_signature) @function (function_body) @until)
(_
  (method_signature
    [
      [(function_signature) (operator_signature)] @function
      [(getter_signature) (setter_signature)] @property
      [(constructor_signature) (factory_constructor_signature)] @constructor
    ])
  . (function_body) @until)
(declaration [(constructor_signature) (constant_constructor_signature)] @constructor
  [(initializers) (redirection)] @until)
(_ "static" [(function_signature) @function (getter_signature) @property (setter_signature) @property]
  (#set! static))
(return_statement (_) @return .)
(function_body "=>" (_) @return .)
(function_expression_body "=>" (_) @return .)

; Parameters. `this.x` and the parameter of a function's type declare no name that code could use.
(formal_parameter (identifier) @parameter)
(formal_parameter (_) @type . (identifier) @parameter)
(formal_parameter (identifier) @parameter (formal_parameter_list) @type)
(formal_parameter (formal_parameter_list) @function)
(formal_parameter (_) @type . (identifier) (formal_parameter_list) @function)
(formal_parameter [(constructor_param (identifier) @value) (super_formal_parameter (identifier) @value)] @parameter)
(optional_formal_parameters ["[" "{"] @default
  (formal_parameter [(identifier) (constructor_param) (super_formal_parameter)] @parameter))
(optional_formal_parameters "{" (formal_parameter (identifier) @parameter) (#set! keyword) (#set! passing "keyword"))
(optional_formal_parameters "{"
  (formal_parameter [(constructor_param (identifier) @label) (super_formal_parameter (identifier) @label)] @parameter)
  (#set! passing "keyword"))
(optional_formal_parameters "required" .
  (formal_parameter [(identifier) (constructor_param) (super_formal_parameter)] @parameter) (#set! required))
((normal_parameter_type) @parameter (#set! sense "unnamed"))
(normal_parameter_type [(typed_identifier (_) @type . (identifier)) (_) @type] .) @parameter
(optional_positional_parameter_types "[" @default (normal_parameter_type) @parameter)
(named_parameter_types "{" @default (typed_identifier (_) @type . (identifier) @label) @parameter
  (#set! sense "unnamed") (#set! passing "keyword"))
(named_parameter_types "required" . (typed_identifier) @parameter (#set! required))

; Variables
(_ (_) @type . (initialized_identifier_list (initialized_identifier . (identifier) @variable)))
(_ (_) @type . (static_final_declaration_list (static_final_declaration . (identifier) @variable)))
(initialized_identifier_list (initialized_identifier . (identifier) @variable (_) @value .))
(static_final_declaration . (identifier) @variable (_) @value .)
(declaration "static" (_ (_ . (identifier) @variable)) (#set! static))
(enum_constant name: (identifier) @variable (#set! value "this") (#set! static))
(representation_declaration (_) @type . name: (identifier) @variable)
(typed_identifier (identifier) @ignore)
(record_type_field (identifier) @ignore)
(initialized_variable_definition (_) @type . name: (identifier) @local)
(initialized_variable_definition name: (identifier) @local (_) @value .)
(initialized_variable_definition name: (identifier) @local (_) @value . (initialized_identifier))
(initialized_variable_definition (initialized_identifier . (identifier) @local))
(initialized_variable_definition (initialized_identifier . (identifier) @local (_) @value .))
(for_loop_parts (_) @type . name: (identifier) @local "in" (_) @items .)
(catch_parameters (identifier) @local)
(try_statement (type_identifier) @type . (catch_clause (catch_parameters . (identifier) @local)))
(try_statement (catch_clause) @block . (block) @until)
(variable_pattern (_) @type . (identifier) @local)
(pattern_variable_declaration
  (_ [(constant_pattern (identifier) @local) (_ (constant_pattern (identifier) @local))]) . "=")
(for_loop_parts (_ (constant_pattern (identifier) @local)) . "in")
[(block) (for_statement) (for_element) (if_element) (switch_statement_case) (switch_expression_case)] @block
(if_statement "case" . (_) @block consequence: (_) @until)

; Members
[
  (unconditional_assignable_selector (identifier) @member)
  (conditional_assignable_selector (identifier) @member)
  (cascade_selector (identifier) @member)
]
(unconditional_assignable_selector (identifier) @member
  (#any-of? @member "first" "firstOrNull" "last" "lastOrNull" "single") (#set! yields "item"))
(unconditional_assignable_selector (identifier) @member (#any-of? @member "reversed" "values") (#set! yields "items"))
(unconditional_assignable_selector (identifier) @member
  (#any-of? @member "elementAt" "firstWhere" "lastWhere" "removeAt" "removeLast") (#set! returns "item"))
(unconditional_assignable_selector (identifier) @member
  (#any-of? @member "skip" "take" "toList" "toSet" "where") (#set! returns "items"))
(redirecting_factory_constructor_signature "=" "." . [(identifier) (type_identifier)] @member . (#set! kind "call"))
(_ "." . (type_identifier) @member (#set! kind "type"))
(constructor_param (identifier) @member @write (#set! keyword))
(super_formal_parameter (identifier) @member (#set! keyword))
(field_initializer (identifier) @member @write . "=" (#set! receiver "this"))
(enum_constant "." . (identifier) @member (#set! receiver "this"))
(object_pattern (type_identifier) @receiver (identifier) @member)
(object_pattern (type_identifier) @receiver ["(" ","] . ":" . (_ (identifier) @member .))
(scoped_identifier name: (identifier) @member)
[
  (new_expression "." . (identifier) @member)
  (const_object_expression "." . (identifier) @member)
  (constructor_invocation "." . (identifier) @member)
  (qualified "." . (identifier) @member)
  (redirection "." . (identifier) @member)
  (initializer_list_entry "." . (identifier) @member)
]

; Expressions
(redirection (this) @this . (arguments) (#set! constructs))
(initializer_list_entry (super) @super . (arguments) (#set! constructs))
(arguments) @call
(arguments [(argument) @argument (named_argument (label (identifier) @keyword)) @argument]) @call
(_
  (selector (_ (identifier) @_method))
  .
  (selector (_ (arguments . (argument (function_expression (formal_parameter_list . (formal_parameter) .)))) @call))
  (#any-of? @_method "any" "every" "expand" "firstWhere" "forEach" "indexWhere" "lastWhere" "listen" "map"
    "removeWhere" "retainWhere" "singleWhere" "skipWhile" "takeWhile" "where")
  (#set! each))
(_
  (selector (_ (identifier) @_method)) . (selector (_ (arguments) @call))
  (#any-of? @_method "reduce" "sort") (#set! pair))
(index_selector) @index
(assignment_expression left: (_) @write (_) @value .)
(assignment_expression_without_cascade left: (_) @write)
(postfix_expression (assignable_expression) @write)
(unary_expression (increment_operator) (assignable_expression) @write)
(cascade_section (_) @write . "=")
(_ (type_identifier) @_type . (type_arguments) @collection
  (#any-of? @_type "Iterable" "List" "Map" "Queue" "Set" "Stream"))
(_ (type_identifier) @_type . (type_arguments) @pointer (#any-of? @_type "Future" "FutureOr"))
[(list_literal (type_arguments) @collection) (set_or_map_literal (type_arguments) @collection)]
[(list_literal (type_arguments) .) (set_or_map_literal (type_arguments) .)] @cast
(type_arguments (_) @argument . ["," ">"]) @generic
[(nullable_type) (cascade_section)] @suffix
(type_cast) @cast
(conditional_expression (_) @value . ":" (_) @value .) @either
(if_null_expression (_) @value . "??" (_) @value .) @either
(unary_expression (await_expression)) @wrapper
[
  (selector) (unconditional_assignable_selector) (conditional_assignable_selector) (cascade_selector)
  (assignable_expression) (parenthesized_expression) (await_expression) (type_cast_expression) (type_bound)
  (new_expression) (const_object_expression) (constructor_invocation) (scoped_identifier)
  (argument_part) (argument) (named_argument)
] @wrapper
((string_literal) @literal (#set! plain "String"))
(this) @this
(super) @super
[(label (identifier) @ignore) (break_statement (identifier) @ignore) (continue_statement (identifier) @ignore)]
(redirecting_factory_constructor_signature "=" . (type_identifier) @reference . (#set! kind "call"))
((identifier) @reference . (selector (unconditional_assignable_selector (identifier) @_name))
  (#eq? @_name "new") (#set! kind "call"))
((type_identifier) @reference (#set! kind "type"))
[(identifier) (identifier_dollar_escaped)] @reference
