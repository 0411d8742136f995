"""The extractor for components: the scripts as any other JavaScript, and then the markup in their scope."""

from tree_sitter import Node

from warmdex.languages.builder import Builder
from warmdex.languages.components.markup import Markup
from warmdex.languages.components.script import Script
from warmdex.languages.components.svelte import SvelteTemplate
from warmdex.languages.components.template import Template
from warmdex.languages.components.vue import VueTemplate

_TEMPLATES = {"astro": Template, "svelte": SvelteTemplate, "vue": VueTemplate}


def extract(root: Node, facts: Builder) -> None:
    script = Script(root, facts)
    script.read()
    _TEMPLATES[facts.host](Markup(facts.source, facts.host), script, root).read()
