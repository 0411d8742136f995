"""Ruby."""

import re

from warmdex.languages.language import Language

LANGUAGES = [
    Language(
        name="ruby",
        suffixes=(".rb", ".gemspec", ".rake", ".ru"),
        file_names=("Gemfile", "Guardfile", "Podfile", "Rakefile", "Vagrantfile"),
        interpreters=("ruby", "jruby"),
        directive=re.compile(rb"#!|#.*(coding|frozen_string_literal):"),
    )
]
