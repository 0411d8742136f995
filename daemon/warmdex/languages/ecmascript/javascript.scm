; The rest is in ecmascript.scm.

(field_definition
  property: [(property_identifier) (private_property_identifier)] @name
  value: [
    (arrow_function)
    (function_expression)
    (call_expression function: (identifier) arguments: (arguments . (arrow_function)))
  ]) @method
(field_definition property: [(property_identifier) (private_property_identifier)] @name) @field

(assignment_expression left: (member_expression object: (this) property: (property_identifier) @name)) @implicit
