; Every definition is a macro call, so only the called name tells them apart.

(comment) @comment
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @_attribute)
  (#any-of? @_attribute "deprecated" "doc" "impl" "spec" "typedoc")) @comment

(call target: (identifier) @_macro (arguments . (alias) @path) (#eq? @_macro "defmodule")) @module
(call target: (identifier) @_macro (arguments . (alias) @path) (#eq? @_macro "defprotocol")) @interface
; An implementation is a module, named after the protocol and the type.
(call
  target: (identifier) @_macro
  (arguments . (alias) @container (keywords . (pair value: (alias) @path)))
  (#eq? @_macro "defimpl")) @module

(call
  target: (identifier) @_macro
  (arguments
    .
    [
      (identifier) @name
      (call target: (identifier) @name)
      (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
    ])
  (#any-of? @_macro "def" "defp" "defdelegate" "defn" "defnp")) @function
(call
  target: (identifier) @_macro
  (arguments
    .
    [
      (identifier) @name
      (call target: (identifier) @name)
      (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
    ])
  (#any-of? @_macro "defmacro" "defmacrop" "defguard" "defguardp")) @macro

(call target: (identifier) @_macro (#any-of? @_macro "defexception" "defstruct")) @scope
(call
  target: (identifier) @_macro
  (arguments
    [
      (keywords (pair key: (keyword) @path) @variable)
      (list [(atom) @path @variable (keywords (pair key: (keyword) @path) @variable)])
    ])
  (#any-of? @_macro "defexception" "defstruct"))

(unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_attribute
    (arguments (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::")))
  (#any-of? @_attribute "opaque" "type" "typep")) @type
(unary_operator
  operator: "@"
  operand: (call
    target: (identifier) @_attribute
    (arguments
      [
        (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "::")
        (binary_operator left: (binary_operator left: (call target: (identifier) @name)) operator: "when")
      ]))
  (#any-of? @_attribute "callback" "macrocallback")) @function
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @name)
  (#not-match? @name "^((module|type)?doc|(module|describe)?tag|deprecated|impl|spec|typep?|opaque|(macro)?callback)$")
  (#not-match? @name "^((after_|before_)?compile|behaviour|derive|dialyzer|enforce_keys|external_resource)$")
  (#not-match? @name "^(on_definition|on_load|optional_callbacks)$")) @constant

(call
  target: (identifier) @_macro
  (arguments . (string) @name)
  (do_block)
  (#any-of? @_macro "describe" "property" "test")) @test
