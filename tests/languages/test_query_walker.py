"""The walker's rules, on grammars of different shapes. The samples show what the resolver makes of such facts."""

import pytest
from tree_sitter import Query

from warmdex.languages import query_walker, rules, syntax
from warmdex.languages.builder import Builder
from warmdex.languages.file_scopes import IMPORTS
from warmdex.languages.regions import code_in
from warmdex.model.expressions import MAX_STEPS, UNKNOWN, Imported, InstanceOf, ItemOf, Member, Name, call, unwind

QUERIES = {
    "kotlin": """
        (import_header (identifier . (simple_identifier) @module (simple_identifier) @name .)) @import
        (import_header (import_alias (type_identifier) @alias)) @import
        (function_declaration (simple_identifier) @name) @function
        [(for_statement) (lambda_literal)] @block
        (parameter (simple_identifier) @parameter (user_type) @type)
        (property_declaration (variable_declaration (simple_identifier) @local) (_) @value .)
        (for_statement (variable_declaration (simple_identifier) @local) . (_) @items)
        (navigation_suffix (simple_identifier) @member)
        (value_arguments) @call
        [
          (navigation_expression) (navigation_suffix) (call_expression) (call_suffix) (user_type)
          (parenthesized_expression)
        ] @wrapper
        [(simple_identifier) (type_identifier)] @reference
        """,
    "ruby": """
        (method name: (_) @name) @function
        (assignment left: (identifier) @local right: (_) @value (#set! rebinds))
        (call receiver: (_) @receiver method: (identifier) @member (#set! sense "method"))
        (call) @wrapper
        [(identifier) (constant)] @reference
        """,
}


def facts_of(language, code):
    facts = Builder(code_in(code.encode(), language), [])
    root = syntax.parse(facts.source, language).root_node
    query_walker.walk(Query(syntax.grammar(language), QUERIES[language]), root, facts)
    return facts.finish()


def receivers(facts, name):
    """For each use of a member, the values of the local variable that it is taken from."""
    return [
        [value for binding in facts.scope(use.scope).names[use.receiver.name] for value in binding.values]
        for use in facts.uses_of(name)
    ]


def test_a_local_is_visible_from_its_end_to_that_of_its_block():
    facts = facts_of(
        "kotlin",
        """
        fun run(cart: Cart) {
            cart.save()
            for (cart in all) { cart.save() }
            cart.save()
            val send = send()
            send.save()
        }
        """,
    )
    cart = [InstanceOf(Name("Cart"))]
    assert receivers(facts, "save") == [cart, [ItemOf(Name("all"))], cart, [call(Name("send"), [])]]
    assert [use.kind for use in facts.uses_of("send")] == ["call"]
    assert not facts.uses_of("cart")


def test_an_import_may_rename():
    facts = facts_of("kotlin", "import shop.Cart as Basket\n")
    assert facts.imports == ["shop"]
    assert facts.scope(IMPORTS).names["Basket"][0].values == (Member(Imported(0), "Cart"),)
    assert [(use.kind, use.alias) for use in facts.uses_of("Cart")] == [("import", "Basket")]


def test_each_assignment_may_add_an_alternative():
    facts = facts_of("ruby", "def run\n  it = Cart.new\n  it = User.new if guest\n  it.save\nend\n")
    assert receivers(facts, "save") == [[Member(Name("Cart"), "new/method"), Member(Name("User"), "new/method")]]
    assert facts.uses_of("save")[0].senses == ("method",)


def test_deep_brackets_and_long_chains_lose_no_use():
    deep = facts_of("kotlin", f"val a = {'(' * 3000}cart{')' * 3000}.save()\n")
    assert [use.receiver for use in deep.uses_of("save")] == [Name("cart")]
    uses = facts_of("kotlin", f"val a = cart{'.next()' * 1500}\n").uses_of("next")
    assert len(uses) == 1500
    assert max(len(unwind(use.receiver)[1]) for use in uses) <= MAX_STEPS
    assert uses[-1].receiver is UNKNOWN


def test_refuses_scopes_that_are_too_deep_to_look_names_up_in():
    with pytest.raises(RecursionError):
        facts_of("kotlin", "fun f() {\n" * 300 + "}\n" * 300)


@pytest.mark.parametrize("pattern", ["(call) @cal", '((call) @call (#set! statik "yes"))'])
def test_a_misspelt_capture_or_option_is_an_error(pattern):
    with pytest.raises(ValueError, match=r"facts\.scm uses (@cal|statik)\."):
        rules.check(Query(syntax.grammar("ruby"), pattern))
