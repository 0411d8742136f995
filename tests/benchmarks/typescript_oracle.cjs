// Answers `reference_oracles.TypeScript` from the TypeScript language service: a line of JSON in, a line of JSON out.
const path = require("node:path");
const readline = require("node:readline");
const ts = require("typescript");

const root = process.argv[2];
const NOT_SOURCE = /(^|\/)(tests?|docs|examples|scripts|bench(marks)?|fixtures)\/|\.test\./;
const files = ts.sys.readDirectory(root, [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"], ["**/node_modules"]);
const defaults = { allowJs: true, jsx: ts.JsxEmit.Preserve, target: ts.ScriptTarget.ESNext, strict: true, types: [],
  module: ts.ModuleKind.Preserve, moduleResolution: ts.ModuleResolutionKind.Bundler };

const settings = new Map();
function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  if (!config?.startsWith(root)) return defaults;
  if (!settings.has(config)) {
    const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
    settings.set(config, ts.getParsedCommandLineOfConfigFile(config, {}, host).options);
  }
  return settings.get(config);
}

// One program, so that uses in other packages count; each import follows the tsconfig nearest to it.
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getCompilationSettings: () => defaults,
  getCurrentDirectory: () => root,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getProjectVersion: () => "1",
  getScriptFileNames: () => files,
  getScriptSnapshot: (file) => ts.sys.fileExists(file) ? ts.ScriptSnapshot.fromString(ts.sys.readFile(file)) : undefined,
  getScriptVersion: () => "1",
  resolveModuleNameLiterals: (literals, file) => literals.map((it) => ts.resolveModuleName(it.text, file, optionsFor(file), ts.sys)),
});
const sourceOf = (file) => service.getProgram().getSourceFile(path.resolve(root, file));
const lineOf = (source, position) => source.getLineAndCharacterOfPosition(position).line + 1;
const isFunction = (node) => ts.isFunctionExpression(node) || ts.isArrowFunction(node);
const isMember = (node) => ts.isClassElement(node) || ts.isTypeElement(node);

/** Each dotted name with its declarations' name nodes: overloads, and a type and a value of one name, are one. */
function declared(source) {
  const found = new Map();
  const note = (name, node) => found.set(name, [...(found.get(name) ?? []), node]);
  function visit(node, prefix) {
    if (ts.isVariableStatement(node)) return node.declarationList.declarations.forEach((it) => visit(it, prefix));
    if (ts.isExpressionStatement(node) && ts.isBinaryExpression(node.expression)) {
      const { left, right } = node.expression;
      const name = left.getText().replace(/\b(module|exports|prototype)\./g, "");
      if (ts.isPropertyAccessExpression(left) && isFunction(right) && name !== "exports") note(name, left.name);
    }
    if (!node.name || !ts.isIdentifier(node.name) || ts.isPropertySignature(node)) return;
    if (ts.isPropertyDeclaration(node) && !(node.initializer && isFunction(node.initializer))) return;
    if (ts.isVariableDeclaration(node) && /^require\(/.test(node.initializer?.getText())) return;
    if (!ts.isModuleDeclaration(node)) note(prefix + node.name.text, node.name);
    const inner = ts.isModuleDeclaration(node) ? node.body?.statements : ts.isEnumDeclaration(node) ? [] : node.members;
    inner?.forEach((it) => visit(it, `${prefix}${node.name.text}.`));
  }
  source.statements.forEach((it) => visit(it, ""));
  return found;
}

function isUse(source, position) {
  const token = ts.getTouchingPropertyName(source, position);
  const { parent } = token;
  if (ts.findAncestor(token, ts.isJSDoc) || token.kind === ts.SyntaxKind.DefaultKeyword && !parent.name) return false;
  const defines = isMember(parent) || ts.isMethodDeclaration(parent) || ts.isPropertyAssignment(parent) && isFunction(parent.initializer);
  return !(parent.name === token && defines);
}

const questions = {
  definitions: () => files.map((file) => path.relative(root, file)).filter((file) => !NOT_SOURCE.test(file)).flatMap((file) =>
    [...declared(sourceOf(file))].map(([name, [node]]) => {
      const { line, character } = sourceOf(file).getLineAndCharacterOfPosition(node.getStart());
      return [file, name, line + 1, character];
    })),

  references([file, name]) {
    const source = sourceOf(file);
    const names = declared(source).get(name);
    const isOwn = (it) => it.fileName === source.fileName && names.some((node) => node.getStart() === it.textSpan.start);
    return names
      .flatMap((node) => service.getReferencesAtPosition(source.fileName, node.getStart()) ?? [])
      .filter((it) => files.includes(it.fileName) && !isOwn(it) && isUse(sourceOf(it.fileName), it.textSpan.start))
      .map((it) => [path.relative(root, it.fileName), lineOf(sourceOf(it.fileName), it.textSpan.start)]);
  },

  confirms([file, name], [user, line]) {
    const source = sourceOf(user);
    const starts = declared(sourceOf(file)).get(name).map((node) => node.getStart());
    const start = source.getPositionOfLineAndCharacter(line - 1, 0);
    return [...source.text.slice(start, source.getLineEndOfPosition(start)).matchAll(/[\w$]+/g)]
      .flatMap((word) => service.getDefinitionAtPosition(source.fileName, start + word.index) ?? [])
      .some((it) => it.fileName === sourceOf(file).fileName && starts.includes(it.textSpan.start));
  },
};

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const [question, ...given] = JSON.parse(line);
  console.log(JSON.stringify(questions[question](...given)));
});
