"""JavaScript and TypeScript. A line that ends in `// KIND` is a sure use, and in `// uncertain` an uncertain one."""

import pytest

from harness.marks import listed, marked

CART = "export class Cart {\n  save() {}\n}\nexport class User {\n  save() {}\n}\n"
SEND = "export function send() {}\n"

CASES = {
    "scopes, hoisting and shadowing": (
        "mail.ts send",
        {
            "mail.ts": """
                send(); // call
                export function send() {}
                function parameter(send) { send(); }
                const destructured = ({ a: [send] }) => send();
                function hoisted() { send(); if (x) { var send; } }
                function block() {
                  { const send = 1; send; }
                  for (const send of all) send();
                  try {} catch (send) { send(); }
                  return `${send}`; // other
                }
                const named = function send() { send(); };
                "send()"; /* send() */
                class Box {
                  send = 1;
                  other = send; // other
                }
                const keyed = { send: 1 };
                const short = { send }; // other
                """,
        },
    ),
    "imports, aliases, re-exports and cycles": (
        "lib/mail.ts send",
        {
            "lib/mail.ts": SEND,
            "lib/sms.ts": SEND,
            "lib/index.ts": """
                export { send as post } from "./mail.js"; // import
                export * as mail from "./mail";
                export * from "../loop";
                """,
            "loop.mts": "export * from './lib';\n",
            "loop.ts": "export * from './lib';\n",
            "use.tsx": """
                import { post as mailed, mail } from "./loop.mjs"; // import
                import * as all from "./lib/";
                import { send } from "./lib/sms";
                import * as fs from "node:fs";
                import * as lost from "./nowhere";
                mailed(); // call
                mail.send(); // call
                all.mail["send"](); // call
                ({ ...mail, ...fs }).send(); // call
                send(); fs.send();
                lost.send(); // uncertain
                async function lazy() {
                  const { send } = await import("./lib/mail"); // import
                  send(); // call
                }
                """,
        },
    ),
    "default exports under any name, and JSX": (
        "button.tsx Button",
        {
            "button.tsx": "export default function Button() { return <button />; }\n",
            "index.ts": """
                export { default } from "./button"; // import
                export { default as Knob } from "./button"; // import
                """,
            "stars.ts": "export * from './button';\n",
            "a.jsx": """
                import Press from "."; // import
                import { Knob } from "./index"; // import
                import Nothing from "./stars";
                import * as ui from "./button";
                const a = <Press> // call
                </Press>;
                const b = <Knob />; // call
                const c = ui.default(); // call
                const Later = lazy(() => import("./button")); // import
                """,
        },
    ),
    "a default export without a name": (
        "job.js default",
        {"job.js": "export default () => {};\n", "a.js": "import run from './job'; // import\nrun(); // call\n"},
    ),
    "CommonJS": (
        "mail.js send",
        {
            "mail.js": """
                exports.send = function () {};
                exports.retry = function () {
                  this.send(); // call
                  module.exports.send(); // call
                };
                """,
            "index.js": "module.exports = require('./mail');\n",
            "listed.cjs": """
                const { send } = require("./mail"); // import
                module.exports = { post: send }; // other
                """,
            "use.js": """
                const mail = require("./");
                const { post: mailed } = require("./listed.cjs"); // import
                var one = require("./mail").send; // import
                mail.send(); // call
                mailed(); // call
                one(); // call
                require("http").send();
                """,
            "use.mjs": "import mail from './mail.js';\nmail.send(); // call\n",
        },
    ),
    "prototypes and a whole export": (
        "view.js View.render",
        {
            "view.js": """
                module.exports = View;
                function View() {
                  this.render(); // call
                }
                View.prototype.render = function render() {};
                View.prototype.again = function () {
                  this.render(); // call
                };
                """,
            "use.js": """
                var Page = require("./view");
                new Page().render(); // call
                class App {
                  constructor() { this.page = new Page(); }
                  run(other) {
                    this.page.render(); // call
                    other.render(); // uncertain
                  }
                }
                """,
        },
    ),
    "receivers": (
        "shop.ts Cart.save",
        {
            "shop.ts": CART,
            "use.ts": """
                import { Cart, User } from "./shop";
                import type * as shop from "./shop";
                type Maybe = Cart | null;
                declare function load(): Promise<shop.Cart>;
                declare function each(visit: (cart: Cart) => void): void;
                class Till {
                  spare = new Cart();
                  constructor(private readonly cart: Cart) {}
                  get last() { return this.spare; }
                  async run<T extends Cart>(a: Maybe, b: T, all: readonly Cart[], { c }: { c: Cart }, user: User, x) {
                    a?.save(); // call
                    b!.save(); // call
                    c.save(); // call
                    all[0].save(); // call
                    for (const one of all) one.save(); // call
                    all.filter(Boolean).forEach((one) => one.save()); // call
                    each((one) => one.save()); // call
                    (await load()).save(); // call
                    (x as Cart).save(); // call
                    (x as import("./shop").Cart).save(); // call
                    this.cart.save(); // call
                    (() => this.last.save())(); // call
                    let late;
                    late = new Cart();
                    const { save } = late; // other
                    user.save();
                    x.save(); // uncertain
                  }
                }
                """,
        },
    ),
    "interfaces, inheritance and literals": (
        "store.ts Store.put",
        {
            "store.ts": "export interface Store<out T> {\n  put(item: T): this;\n}\n",
            "use.ts": """
                import type { Store } from "./store";
                interface Named extends Store<string> {}
                class Disk implements Named {
                  put() { return this; } // override
                }
                const fake: Named = {
                  put: () => fake, // override
                };
                function fill(store: Named & { size: number }) {
                  store.put("a") // call
                    .put("b"); // call
                  new Disk().put();
                }
                type Put = Named["put"]; // type
                """,
        },
    ),
    "super, and a call through the base": (
        "a.ts Child.run",
        {
            "a.ts": """
                class Base {
                  run() {}
                  go() { this.run(); } // uncertain
                }
                class Child extends Base {
                  run() { super.run(); }
                }
                class Last extends Child {
                  go() { super.run(); } // call
                }
                """,
        },
    ),
    "constructors": (
        "a.js Base.constructor",
        {
            "a.js": """
                export class Base {
                  constructor() {}
                }
                class Child extends Base {
                  constructor() { super(); } // call
                }
                new Base(); // call
                new Child();
                """,
        },
    ),
    "a type and a value of one name": (
        "types.ts Json",
        {
            "types.ts": "export type Json = string | Json[]; // type\n",
            "values.ts": "export const Json = 1;\n",
            "use.ts": """
                import type { Json } from "./types"; // import
                function f(Json: number) {
                  let a: Json; // type
                  return Json;
                }
                function g<Json>(a: Json) {}
                type H<T> = T extends Array<infer Json> ? Json : never;
                interface I extends Json {} // subclass
                """,
            "other.ts": "import { Json } from './values';\nlet a: typeof Json;\n",
        },
    ),
    "fields, as keys and as attributes": (
        "a.tsx Props.title",
        {
            "a.tsx": """
                interface Props {
                  title: string;
                }
                function Card({ title }: Props) { // other
                  return <p title={title} />;
                }
                const a = <Card title="x" />; // other
                Card({ title: "x" }); // other
                const unrelated = { title: "x" };
                """,
        },
    ),
    "namespaces and enums": (
        "a.ts Shop.Pay.Kind.Card",
        {
            "a.ts": "export namespace Shop.Pay {\n  export enum Kind {\n    Card,\n  }\n}\n",
            "b.ts": """
                import { Shop } from "./a";
                import Kind = Shop.Pay.Kind;
                Shop.Pay.Kind.Card; // other
                Kind.Card; // other
                x as Shop.Pay.Kind.Card; // type
                let only: Kind.Card; // type
                """,
        },
    ),
    "a variable that is saved and restored": (
        "a.js current",
        {
            "a.js": """
                export let current = null;
                function within(run) {
                  const saved = current; // other
                  current = saved; // other
                }
                """,
        },
    ),
    "scripts share their names": (
        "a.js send",
        {
            "a.js": "function send() {}\n",
            "b.js": "send(); // call\n",
            "c.js": "export {};\nsend(); // uncertain\n",
            "broken.ts": "send(); // call\nclass { ) =>\n",
        },
    ),
    "tsconfig and workspace packages": (
        "packages/mail/src/send.ts send",
        {
            "packages/mail/src/send.ts": SEND,
            "packages/mail/src/index.ts": "export * from '#own/send';\n",
            "packages/mail/package.json": """{"name": "@shop/mail", "imports": {"#own/*": "./src/*.ts"},
                "exports": {".": {"types": "./dist/index.d.ts"}, "./parts/*": {"import": "./dist/esm/*.js"}}}""",
            "packages/old/package.json": '{"name": "old", "main": "made/entry.js"}',
            "packages/old/tsconfig.json": '{"compilerOptions": {"outDir": "made", "rootDir": "code"}}',
            "packages/old/code/entry.ts": "export * from '@shop/mail';\n",
            "packages/bad/package.json": '{"name": ["old"], "exports": 3, ',
            "config/package.json": '{"name": "@shop/config"}',
            "config/base.json": """{ // for all packages
                "extends": "../app/tsconfig.json",
                "compilerOptions": { /* "a" */ "baseUrl": "..", "paths": {"@/*": ["none/*", "packages/*/src"],},},}""",
            "app/tsconfig.json": '\ufeff{"extends": ["@shop/config/base", "./gone"]}',
            "app/package.json": '{"dependencies": {"courier": "1"}}',
            "app/use.ts": """
                import { send as a } from "@shop/mail"; // import
                import { send as b } from "@shop/mail/parts/send"; // import
                import { send as c } from "old"; // import
                import { send as d } from "@/mail"; // import
                import { send as e } from "packages/mail/src/send"; // import
                import { send as f } from "courier";
                import { send as g } from "~bundled/mail"; // uncertain
                """,
        },
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_finds_the_marked_uses_and_no_others(session, tree, case):
    subject, files = CASES[case]
    path, symbol = subject.split()
    tree.write(files)
    assert listed(session.call("find_references", symbol=symbol, file_path=path)) == marked(tree, files)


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
