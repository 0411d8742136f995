"""What Java adds to the packages of the JVM."""

from collections.abc import Collection, Mapping

from warmdex.languages.jvm_modules import JvmModules
from warmdex.languages.jvm_names import METHOD, java_type, properties_set_by, property_of
from warmdex.model.expressions import Plain
from warmdex.model.facts import NONE, plain, sensed
from warmdex.model.values import Node


class Modules(JvmModules):
    language = "java"

    def library_type(self, name: str) -> Plain:
        return java_type(name)

    def other_names(self, node: Node) -> Mapping[str, Collection[str]]:
        """The methods that Lombok makes for a field, and the property that Kotlin makes of an accessor."""
        found: dict[str, Collection[str]] = dict.fromkeys(self._accessors(node), ("java", "kotlin", "scala"))
        if node.plain_name == "value":  # as in `@Named("a")`
            found[node.owner.plain_name] = ()
        if self.languages_among("kotlin"):
            properties = (property_of(node.plain_name), *properties_set_by(node.plain_name))
            found |= {it: ("kotlin",) for it in properties if it}
        return {name: languages for name, languages in found.items() if name not in ("", node.plain_name)}

    def _accessors(self, node: Node) -> list[str]:
        symbols = self.project.facts(node.path).definitions
        fields = {index for index, it in enumerate(symbols) if it.name == node.name and it.body == NONE}
        owners = [it.body for it in symbols if it.name == node.owner.name and it.body != NONE] if fields else []
        return [
            plain(name)
            for owner in owners
            for name, bindings in self.project.scope(node.path, owner).names.items()
            if name == sensed(plain(name), METHOD) and any(it.definition in fields for it in bindings)
        ]
