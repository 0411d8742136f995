(comment) @comment

(object_type_definition (name) @name) @type
(input_object_type_definition (name) @name) @type
(union_type_definition (name) @name) @type
(scalar_type_definition (name) @name) @type
(interface_type_definition (name) @name) @interface
(enum_type_definition (name) @name) @enum

(object_type_extension (name) @name) @scope
(input_object_type_extension (name) @name) @scope
(interface_type_extension (name) @name) @scope
(enum_type_extension (name) @name) @scope

(field_definition (name) @name (arguments_definition)) @method
(field_definition (name) @name) @field
(input_fields_definition (input_value_definition (name) @name) @field)
(enum_value_definition (enum_value) @name) @field

(directive_definition (name) @name) @macro
(operation_definition (name) @name) @function
(fragment_definition (fragment_name) @name) @function
