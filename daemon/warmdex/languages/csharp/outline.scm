[(comment) (documentation_comment)] @comment

(namespace_declaration name: (_) @path) @module
(class_declaration name: (identifier) @name) @class
(record_declaration "struct" name: (identifier) @name) @struct
(record_declaration name: (identifier) @name) @class
(struct_declaration name: (identifier) @name) @struct
(interface_declaration name: (identifier) @name) @interface
(enum_declaration name: (identifier) @name) @enum
(delegate_declaration name: (identifier) @name) @type

(method_declaration name: (identifier) @name) @method
(constructor_declaration name: (identifier) @name) @method
(destructor_declaration name: (identifier) @name) @method
(operator_declaration operator: _ @name) @method
(conversion_operator_declaration "operator" @name) @method
(indexer_declaration "this" @name) @method
(event_declaration name: (identifier) @name) @method
(local_function_statement name: (identifier) @name) @function

(property_declaration name: (identifier) @name value: (arrow_expression_clause)) @method
(property_declaration name: (identifier) @name accessors: (accessor_list (accessor_declaration body: (_)))) @method
(property_declaration name: (identifier) @name) @field
(field_declaration (variable_declaration (variable_declarator name: (identifier) @name) @field))
(event_field_declaration (variable_declaration (variable_declarator name: (identifier) @name) @field))
(record_declaration (parameter_list (parameter name: (identifier) @name) @field))
(enum_member_declaration name: (identifier) @name) @field
