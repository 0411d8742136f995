(comment) @comment

; A resource is named as expressions name it: `aws_s3_bucket.logs`.
(config_file
  (body
    (block
      . (identifier) @_keyword
      . [(string_lit (template_literal) @container) (identifier) @container]
      . [(string_lit (template_literal) @name) (identifier) @name]
      (#any-of? @_keyword "resource" "data" "ephemeral")) @struct))

(config_file
  (body
    (block
      . (identifier) @_keyword
      . [(string_lit (template_literal) @name) (identifier) @name]
      (#eq? @_keyword "module")) @module))

(config_file
  (body
    (block
      . (identifier) @_keyword
      . [(string_lit (template_literal) @name) (identifier) @name]
      (#any-of? @_keyword "variable" "output")) @variable))

(config_file
  (body
    (block
      . (identifier) @_keyword
      (body (attribute . (identifier) @name) @constant)
      (#eq? @_keyword "locals"))))
