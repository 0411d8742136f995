"""Gradle."""

from collections.abc import Sequence

from warmdex.testing import junit
from warmdex.testing.project import Project
from warmdex.testing.runner import Selected
from warmdex.testing.runners.jvm import JvmRunner

# The script sends reports to a new folder. It turns off up-to-date checks and caching, which would skip a test task or
# restore an old report.
_INIT_SCRIPT = """
def reports = new File(System.getenv('WARMDEX_TEST_REPORTS'))
def patterns = new File(reports, 'selection').readLines('UTF-8')
gradle.taskGraph.whenReady { graph ->
    graph.allTasks.findAll { it instanceof Test }.eachWithIndex { task, index ->
        def xml = task.reports.junitXml
        def folder = new File(reports, "$index")
        if (xml.hasProperty('required')) {
            xml.required.set(true)
            xml.outputLocation.set(folder)
        } else {
            xml.enabled = true
            xml.destination = folder
        }
        task.outputs.upToDateWhen { false }
        task.outputs.cacheIf { false }
        task.filter.failOnNoMatchingTests = false
        patterns.each { task.filter.includeTestsMatching(it) }
    }
}
"""


class Gradle(JvmRunner):
    name = "gradle"

    @classmethod
    def detect(cls, project: Project) -> str:
        return project.first_existing("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")

    def command(self, selection: Sequence[Selected], args: Sequence[str]) -> list[str]:
        patterns = [".".join(filter(None, pattern)) for selected in selection for pattern in self.patterns(selected)]
        (self.scratch / "selection").write_text("\n".join(patterns), encoding="utf-8")
        (script := self.scratch / "reports.gradle").write_text(_INIT_SCRIPT)
        self.environment["WARMDEX_TEST_REPORTS"] = str(self.scratch)
        # Gradle's daemon would run the tests outside our process group, and outlive the run.
        options = ["--no-daemon", "--console=plain", "--continue", "--init-script", str(script)]
        return [*self.launcher("gradlew", "gradle"), *options, "test", *args]

    def collect(self) -> None:
        for file in sorted(self.scratch.glob("*/*.xml")):
            junit.read(file, self.results, self.frames)
