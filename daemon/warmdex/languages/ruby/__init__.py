"""Ruby."""

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="ruby",
        suffixes=(".rb", ".gemspec", ".rake", ".ru"),
        file_names=("Gemfile", "Guardfile", "Podfile", "Rakefile", "Vagrantfile"),
        interpreters=("ruby", "jruby"),
    )
]
