"""Files that are not UTF-8 and declare no encoding."""

import random

import pytest

from harness.edits import replace

JAVA = """\
class Report {{
    // {comment}
    String label() {{ return "{label}"; }}
    int total() {{ return 1; }}
}}
"""
NATIVE = {
    "cp932": ("請求書の合計を計算する", "一覧表"),
    "gbk": ("计算发票的总金额", "用户列表"),
    "euc_kr": ("청구서의 합계를 계산합니다", "사용자 목록"),
    "cp1251": ("Считает сумму счёта", "Список"),
    "cp950": ("計算發票的總金額", "使用者功能"),
    "euc_jp": ("ファイルの名前を変更することができます", "設定を保存しました"),
    "cp1252": ("Créé par l'équipe", "Données"),
}
FILLER = "".join(f"// Line {number} of a long licence header.\n" for number in range(300))
LABEL_AND_TOTAL = 'class Report {\n    String label() { return "一覧表"; }\n    String total() { return "sum"; }\n}\n'


def java(codec):
    comment, label = NATIVE[codec]
    return JAVA.format(comment=comment, label=label)


def refusal(session, tree, data, old, new):
    tree.write({"a.java": data})
    answer = session.refused("string_replace", file_path="a.java", old_str=old, new_str=new)
    assert (tree / "a.java").read_bytes() == data
    assert "converted to UTF-8" in answer
    return answer


def test_replacing_a_method_with_a_shift_jis_string_keeps_the_next(session, tree):
    tree.write({"Report.java": LABEL_AND_TOTAL.encode("shift_jis")})
    new = 'String label() { return "List"; }'
    session.call("edit_symbol", file_path="Report.java", symbol="label", new_source=new)
    assert (tree / "Report.java").read_bytes() == LABEL_AND_TOTAL.replace("一覧表", "List").encode("shift_jis")


def test_the_second_byte_of_a_character_is_no_backslash(session, tree):
    text = '// ソースの一覧表\nString path = "src\\main";\n'
    tree.write({"a.java": text.encode("shift_jis")})
    assert "Found 1 matches" in session.call("grep", pattern="\\", literal=True)
    assert "replaced 1 occurrence" in replace(session, "a.java", "\\", "/", occurrence=0)
    assert (tree / "a.java").read_bytes() == text.replace("\\", "/").encode("shift_jis")


@pytest.mark.parametrize(
    ("codec", "character"),
    [("cp1251", "×"), ("cp932", "é"), ("cp932", "¢"), ("euc_jp", "¥"), ("euc_kr", "똠"), ("gbk", "한")],
)
def test_a_character_that_the_encoding_lacks_or_would_swap_is_refused(session, tree, codec, character):
    answer = refusal(session, tree, java(codec).encode(codec), "return 1", f"return '{character}'")
    assert f"{codec}, which cannot hold '{character}'" in answer


def test_a_file_that_would_be_saved_with_other_bytes_is_not_edited(session, tree):
    data = java("cp932").encode("cp932") + b"// \xfb\xfc\n"  # cp932 has two codes for this character
    assert "would change bytes outside the edit" in refusal(session, tree, data, "total", "sum")
    assert "// 髙" in session.call("read_file", file_path="a.java")


@pytest.mark.parametrize(
    ("data", "old", "new", "misread_as"),
    [
        ("// 计算发票的总金额\n".encode("gbk"), "计算发票的总金额", "模式", "utf-8"),
        ("// Créé par l'équipe\n".encode("cp1252"), "Créé par l'équipe", "Ã©", "utf-8"),
        ("// é é ".encode() + b"\xff\n", "é é", "e", "cp125"),
    ],
)
def test_an_edit_after_which_the_file_would_be_misread_is_refused(session, tree, data, old, new, misread_as):
    assert f"would be misread as {misread_as}" in refusal(session, tree, data, old, new)


@pytest.mark.parametrize(
    ("codec", "label", "old", "new"),
    [
        ("cp1251", "Да", "return 1", 'return "Нет"'),
        ("gbk", "错误", "return 1", 'return "成功"'),
        ("gbk", "上次登录", "return 1", 'return "成功"'),  # read as UTF-8 with stray bytes
        ("cp1252", "äöüß ÄÖÜ", "return 1", 'return "€"'),
        ("cp932", "予", "\\", "/"),  # read as cp1252, its two bytes are `—\`
        ("cp932", "予", "—", ""),
    ],
)
def test_an_edit_that_depends_on_a_thin_guess_is_refused(session, tree, codec, label, old, new):
    data = JAVA.format(comment="A report.", label=label).encode(codec)
    assert "The file seems to be in " in (answer := refusal(session, tree, data, old, new))
    assert "too little non-ASCII text to rule out" in answer
    replace(session, "a.java", "total", "sum")
    assert (tree / "a.java").read_bytes() == data.replace(b"total", b"sum")


def test_a_rewrite_may_keep_but_not_cut_the_text_of_a_thin_guess(session, tree):
    tree.write({"a.java": (data := JAVA.format(comment="A report.", label="予").encode("cp932"))})
    shown = data.decode("cp1252")
    assert "to rule out cp932" in session.refused("write_file", file_path="a.java", content=shown.replace("\\", "/"))
    session.call("write_file", file_path="a.java", content=f"// New.\n{shown}")
    assert (tree / "a.java").read_bytes() == b"// New.\n" + data


@pytest.mark.parametrize("label", ["café", "Créé par l'équipe", "30°C ± 2°", "© Acme", "don’t", "Määrä", "Hämäläinen"])
def test_western_text_can_be_added_to_a_little_western_text(session, tree, label):
    tree.write({"a.java": (text := JAVA.format(comment="A report.", label=label)).encode("cp1252")})
    replace(session, "a.java", "A report.", new := "Größe in °C, à 5 €")
    assert (tree / "a.java").read_bytes() == text.replace("A report.", new).encode("cp1252")


def test_an_edit_may_remove_all_native_text(session, tree):
    tree.write({"a.java": LABEL_AND_TOTAL.encode("cp932")})
    replace(session, "a.java", "一覧表", "List")
    assert "encoding" not in session.call("read_file", file_path="a.java")


@pytest.mark.parametrize("codec", NATIVE)
def test_native_text_is_found_in_short_and_long_files(session, tree, codec):
    comment, label = NATIVE[codec]
    long = (FILLER + java(codec) + FILLER).replace("\n", "\r\n")
    tree.write({"Short.java": java(codec).encode(codec), "Long.java": long.encode(codec), "Other.java": FILLER})
    assert set(session.search(comment).paths[:2]) == {"Short.java", "Long.java"}
    for pattern in (label, label.upper(), f'"{label[:2]}\\w+', f'(?<="){label}', f"{label}|absent"):
        answer = session.call("grep", pattern=pattern)
        assert "Found 2 matches" in answer
        assert "Short.java:3 in method Report.label" in answer
        assert "Long.java:303 in method Report.label" in answer
        assert f"Note: the encoding of Long.java, Short.java seems to be {codec} " in answer


def test_each_reply_names_the_encoding_once(session, tree):
    tree.write({"a.java": (text := java("cp932")).encode("cp932")})
    for tool, arguments in [
        ("read_file", {}),
        ("view_code", {"span_ids": ["label"]}),
        ("write_file", {"content": text + "// end\n"}),
        ("string_replace", {"old_str": "end", "new_str": "終わり"}),
        ("edit_symbol", {"symbol": "total", "mode": "delete"}),
    ]:
        answer = session.call(tool, file_path="a.java", **arguments)
        assert answer.count("the encoding of a.java seems to be cp932 (Shift-JIS), guessed from the bytes.") == 1


def test_a_declaration_is_believed(session, tree):
    tree.write({"a.py": "# coding: koi8-r\nx = 'Список'\n".encode("koi8-r")})
    answer = session.call("read_file", file_path="a.py")
    assert "x = 'Список'" in answer
    assert "is koi8-r, as declared." in answer


@pytest.mark.parametrize(
    "text",
    [
        "Créé par l'équipe",
        "café",
        "é",
        "été",
        "© 2004 Acme",
        "Größe",
        "don’t",
        "José García",
        "5 €",
        "20 °C",
        "Välj ett datum",
        "%(num)d años",
        "Määrä",
        "pää",
        "30°C ± 2°",
    ],
)
def test_a_little_western_text_is_read_as_cp1252(session, tree, text):
    for source in (f"# {text}\n", f'{FILLER}String label() {{ return "{text}"; }}\n{FILLER}'):
        tree.write({"a.txt": source.encode("cp1252")})
        answer = session.call("grep", pattern=text, literal=True, case_sensitive=True)
        assert "Found 1 matches" in answer
        assert " seems to be cp1252 " in answer


def test_any_bytes_are_read_and_an_edit_leaves_them_as_they_were(session, tree):
    rng = random.Random(0)
    for number in range(25):
        noise = bytes(rng.choices([*range(0x80, 0x100), *b"\\ az"], k=rng.choice([1, 2, 4, 30])))
        tree.write({(path := f"{number}.txt"): b"old\n" + noise + b"\n"})
        assert "old\n" in session.call("read_file", file_path=path)
        replace(session, path, "old", "new")
        assert (tree / path).read_bytes() == b"new\n" + noise + b"\n"
