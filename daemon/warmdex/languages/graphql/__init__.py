"""GraphQL: schemas and operations."""

from warmdex.languages.language import Language

LANGUAGES = [Language(name="graphql", suffixes=(".graphql", ".gql", ".graphqls"))]
