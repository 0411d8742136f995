(comment) @comment

(function_declaration name: (identifier) @name) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @container))
  name: (field_identifier) @name) @method
(func_literal) @local

(type_spec name: (type_identifier) @name type: (struct_type)) @struct
(type_spec name: (type_identifier) @name type: (interface_type)) @interface
(type_spec name: (type_identifier) @name) @type
(type_alias name: (type_identifier) @name) @type
(field_declaration (field_identifier) @name) @field
(type_spec type: (interface_type (method_elem name: (field_identifier) @name) @method))

(source_file (var_declaration (var_spec . (identifier) @name value: (expression_list . (func_literal) .)) @function))
(const_spec (identifier) @name) @constant
(var_spec (identifier) @name) @variable
