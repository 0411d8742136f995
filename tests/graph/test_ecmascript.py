"""JavaScript and TypeScript, as their settings change. The samples in tests/languages cover the rest."""

import pytest

from harness.marks import listed

SEND = "export function send() {}\n"


@pytest.mark.parametrize("base", ["base.json", ".config/base.json"])
def test_follows_settings_as_they_appear_and_change(session, tree, base):
    def uses():
        return listed(session.call("find_references", symbol="send", file_path="a/mail.ts"))

    tree.write({"a/mail.ts": SEND, "b/mail.ts": SEND, "use.ts": "import { send } from '@/mail';\n"})
    assert uses() == {("use.ts", 1): "uncertain"}
    paths = '{"compilerOptions": {"paths": {"@/*": ["${configDir}/FOLDER/*"]}}}'
    tree.write({"tsconfig.json": f'{{"extends": "./{base}"}}', base: paths.replace("FOLDER", "a")})
    assert uses() == {("use.ts", 1): "import"}
    tree.write({base: paths.replace("FOLDER", "b")})
    assert uses() == {}
