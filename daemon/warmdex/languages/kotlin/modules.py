"""What Kotlin adds to the packages of the JVM."""

from collections.abc import Collection, Mapping

from warmdex.languages.jvm_modules import JvmModules
from warmdex.languages.jvm_names import METHOD, PROPERTY, getter_of, setter_of
from warmdex.model.facts import NONE
from warmdex.model.values import Node


class Modules(JvmModules):
    language = "kotlin"
    extension_senses = frozenset({METHOD, PROPERTY})

    def other_names(self, node: Node) -> Mapping[str, Collection[str]]:
        """A constructor goes by its class's name, and a property by those of its accessors."""
        name, others = node.plain_name, self.languages_among("java", "scala")
        if name == "constructor":
            return {node.owner.plain_name: ("kotlin", *others)}
        accessors = {getter_of(name), setter_of(name)} - {name}
        return dict.fromkeys(sorted(accessors), others) if others and self._is_property(node) else {}

    def _is_property(self, node: Node) -> bool:
        """Of the properties only an extension has a scope, and that has no parameter but its receiver."""
        bodies = [it.body for it in self.project.facts(node.path).definitions if it.name == node.name]
        return any(
            body == NONE or [it.passing for it in self.project.scope(node.path, body).parameters] == ["receiver"]
            for body in bodies
        )
