[(comment) (block_comment)] @comment
[(block) (indented_block) (case_block)] @local

(package_clause name: (package_identifier) @path body: (template_body)) @module
(package_object name: (identifier) @name) @module
(class_definition name: (identifier) @name) @class
(object_definition name: (identifier) @name) @class
(trait_definition name: (identifier) @name) @trait
(enum_definition name: (identifier) @name) @enum
(type_definition name: (type_identifier) @name) @type
(instance_expression (template_body) @scope)

(function_definition name: [(identifier) (operator_identifier)] @name) @function
(function_declaration name: [(identifier) (operator_identifier)] @name) @function

(given_definition name: (identifier) @name) @constant
(val_definition pattern: (identifier) @name) @constant
(val_declaration name: (identifier) @name) @constant
(var_definition pattern: (identifier) @name) @variable
(var_declaration name: (identifier) @name) @variable
(class_parameter ["val" "var"] name: (identifier) @name) @field
(class_definition "case" class_parameters: (class_parameters (class_parameter name: (identifier) @name) @field))
(simple_enum_case name: (identifier) @name) @field
(full_enum_case name: (identifier) @name) @field
