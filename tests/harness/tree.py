"""A scratch folder of files."""

import os
import subprocess
from pathlib import Path
from textwrap import dedent

_GIT_ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.invalid" for who in ("AUTHOR", "COMMITTER")},
}


class Tree:
    def __init__(self, root):
        Path(root).mkdir(parents=True, exist_ok=True)
        self.root = Path(root).resolve()

    def __truediv__(self, path):
        return self.root / path

    def __fspath__(self):
        return str(self.root)

    __str__ = __fspath__

    def write(self, files):
        """Bytes are written as they are; text is dedented and loses a leading line break."""
        for path, content in files.items():
            (self / path).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else dedent(content).removeprefix("\n").encode()
            (self / path).write_bytes(data)
        return self

    def replace(self, path, old, new):
        text = (self / path).read_text()
        assert old in text
        (self / path).write_text(text.replace(old, new))
        return self

    def git(self, *arguments):
        command = ["git", "-c", "protocol.file.allow=always", "-c", "gc.auto=0", *map(str, arguments)]
        return subprocess.run(
            command, cwd=self, env=_GIT_ENVIRONMENT, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, files=None):
        """Makes the folder a repository if it is none yet."""
        self.write(files or {})
        if not (self / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=files")
        return self

    def add_worktree(self, path, branch):
        self.git("worktree", "add", "--quiet", "-b", branch, path)
        return Tree(self / path)
