import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import dil
from tests.helpers import write


def titles(vault, query, **options):
    return [hit.title for hit in dil.recall(vault, query, **options).results]


def note(root, title, text, folder="laptop/codex/notes", **header):
    lines = "".join(f"{key}: {value}\n" for key, value in header.items())
    write(root, f"{folder}/{title}.md", f"---\n{lines}---\n{text}\n")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        *(
            ("明天迁移数据库到nas服务器", word)
            for word in ("迁移", "数据库", "nas", "库", "什么时候迁移数据库？")
        ),
        ("会議は金曜日に延期されました", "延期"),
        ("ｻｰﾊﾞｰを再起動", "サーバー"),
        ("데이터베이스를 옮긴다", "데이터베이스"),
        ("พรุ่งนี้ย้ายฐานข้อมูล", "ข้อมูล"),
        ("Резервная копия готова", "КОПИЯ"),
        ("Резервная копия готова", "резевная"),
        ("कल बैठक होगी", "बैठक"),
        ("Meet at the café", "cafe"),
        ("We chose Postgres", "what did we choose?"),
        ("The kubernetes upgrade", "kuberntes"),
        ("The kubernetes upgrade", "kubernetse"),
        ("The kubernetes upgrade", "kube"),
        ("Shipped 🚀", "🚀"),
        ("To be or not", "to be"),
    ],
)
def test_words_are_found_in_any_script_and_despite_a_slip(vault, root, text, query):
    note(root, "wanted", text)
    note(root, "other", "Nothing here concerns that. 今晚吃饭")
    assert titles(vault, query) == ["wanted"]


@pytest.mark.parametrize(
    ("query", "near_miss"),
    [
        ("blue-green AND deploy", "deploy green and blue, deploy blue or green"),
        ("C++", "C and C and C"),
        ("don't", "don t"),
        ("src/app.py", "src app py, or src/app.pyc"),
        ("DIL-110", "DIL-1101 and DIL 110"),
        ('"', "no quotes"),
        ("a*", "apple"),
        ("NEAR(x y)", "x near y"),
    ],
)
def test_notes_with_the_literal_text_come_first(vault, root, query, near_miss):
    note(root, "literal", f"Some longer words around {query} in a sentence.")
    note(root, "miss", near_miss)
    assert titles(vault, query)[0] == "literal"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.text(
        st.sampled_from('ab"*^:()-+ \0\x01迁é\u0301.٣') | st.characters(codec="utf-8"), max_size=12
    )
)
def test_no_query_is_a_syntax_error(vault, root, query):
    note(root, "note", "ab a-b 迁移")
    assert titles(vault, f"{query} ab")[0] == "note"


def test_a_whole_question_finds_its_answer_and_shows_the_passage(cli, root):
    for number in range(60):
        note(root, f"filler {number}", "Which database did we pick? We pick a port later.")
    filler = "Unrelated talk.\n" * 3000
    note(
        root,
        "infra",
        f"{filler}Staging database listens on port 5544\n{filler}",
        assistant="codex",
        date="2026-03-04",
    )

    hits = cli.json("recall", "which port did we pick for the staging database?")["results"]

    [hit] = [hit for hit in hits[:3] if hit["title"] == "infra"]
    assert "port 5544" in hit["excerpt"] and len(hit["excerpt"]) < 100
    assert (hit["scope"], hit["author"], hit["date"]) == ("laptop/codex", "codex", "2026-03-04")


def test_a_date_in_the_question_prefers_notes_of_that_time(vault, root):
    for month in range(1, 13):
        for day in range(1, 29, 5):
            note(root, f"{month}-{day}", "Released the app.", date=f"2026-{month:02}-{day:02}")
    assert titles(vault, "what was released on 6 March 2026?")[0] == "3-6"
    assert titles(vault, "what did we release in May?")[0].startswith("5-")
    assert titles(vault, "what happened on 2026-07-11?")[0] == "7-11"


def test_hits_are_listed_in_retrieval_order_or_by_score(vault, root):
    folders = [
        "laptop/codex/notes",
        "laptop/_meta",
        "_shared/rules",
        "_shared/lessons",
        "desk/gemini/handoffs",
    ]
    for number, folder in enumerate(folders):
        note(root, f"n{number}", "backup " * (number + 1) + "word " * (5 - number), folder)
    near_first = ["n0", "n1", "n2", "n3", "n4"]
    assert titles(vault, "backup") == near_first
    assert titles(vault, "backup", by_relevance=True) == near_first[::-1]
    assert titles(vault, "backup", limit=2) == ["n3", "n4"]


def test_a_weak_match_does_not_crowd_the_list_because_it_is_near(vault, root):
    for number in range(9):
        note(root, f"own {number}", "The database is fine.")
    note(root, "answer", "The staging database port is 5544.", "_shared/lessons")
    assert titles(vault, "staging database port") == ["answer"]


def test_filters_narrow_the_hits(cli, root):
    note(
        root,
        "a",
        "backup",
        memoryType="lesson",
        project="house",
        tags="nas, disk",
        date="2026-01-01",
    )
    note(root, "b", "backup", "loose", memoryType="decision", tags="[nas]", date="2026-06-01")
    cli("task", "add", "backup")

    def found(*flags):
        return {hit["title"] for hit in cli.json("recall", "backup", *flags)["results"]}

    assert found("--scope", "own") == found("--scope", "laptop/codex") == {"a"}
    assert found("--scope", "shared") == found("--since", "2026-02-01") == {"b", "backup"}
    assert found("--type", "lessons") == found("--project", "house") == {"a"}
    assert (found("--tag", "nas"), found("--tag", "nas,#disk")) == ({"a", "b"}, {"a"})
    assert found("--type", "task") == {"backup"}
    assert "laptop/codex" in cli("recall", "x", "--scope", "laptop/codx", code=2).err


def test_ended_tasks_stand_below_open_ones_unless_named_and_profiles_above_notes(vault, root):
    dil.add_task(vault, dil.NewTask("Router", status="done"))
    dil.add_task(vault, dil.NewTask("Wiring", summary="Move the router, after DIL-1100."))
    assert titles(vault, "router") == ["Wiring", "Router"]
    assert titles(vault, "DIL-1100") == ["Router", "Wiring"]

    note(root, "editor", "Prefers tabs.")
    note(root, "core-profile", "Prefers tabs.", "laptop/codex/profiles")
    assert titles(vault, "tabs") == ["core-profile", "editor"]


def test_bookkeeping_and_copies_are_never_hits_and_archives_only_on_request(cli, root):
    cli("task", "add", "zeppelin")
    cli("remember", "zeppelin")
    cli("brief", "--save")
    note(root, "zeppelin (Conflicted copy desk 202701050915)", "zeppelin")
    note(root, "old", "zeppelin", "laptop/codex/archive")

    assert cli.json("recall", "zeppelin")["total"] == 2
    assert cli.json("recall", "zeppelin", "--all")["total"] == 3
    assert "conflict copy" in cli("recall", "zeppelin").err


def test_an_id_finds_its_own_task_first_however_many_mention_it(vault):
    dil.add_task(
        vault, dil.NewTask("Rotate it", summary="Use certbot, then reload.", status="done")
    )
    for number in range(6):
        dil.add_task(vault, dil.NewTask(f"Step {number} of DIL-1100"))
    assert titles(vault, "dil-1100's outcome?")[0] == "Rotate it"


def test_an_excerpt_says_what_the_note_says(cli, root):
    text = "The cap is 10⁶ requests，\nmake build  # never skip\ngit push --force"
    note(root, "limits", text, tags="Работа")
    assert cli.json("recall", "cap", "--tag", "работа")["results"][0]["excerpt"] == text
    assert "  git push --force\n" in cli("recall", "--force").out


def test_of_equal_matches_the_nearest_is_kept(vault, root):
    for assistant in ("a", "b", "codex"):
        note(root, "network", "The wifi is slow.", f"laptop/{assistant}/handoffs")
    assert [hit.scope for hit in dil.recall(vault, "wifi", limit=1).results] == ["laptop/codex"]


def test_a_slip_is_forgiven_even_if_the_trash_holds_it(vault, root):
    note(root, "right", "Kubernetes runs on the blue rack.")
    note(root, "wrong", "kubernetis", "_shared/_trash")
    note(root, "run", "kubernetis", "_shared/logs/tool")
    assert titles(vault, "kubernetis") == titles(vault, "rck") == ["right"]


def test_a_note_of_the_category_logs_is_found_among_the_run_logs(vault, root):
    note(root, "run", "The zeppelin check passed.", "_shared/logs/tool")
    dil.remember(vault, dil.Draft("Rotation", "Keep zeppelin logs.", shared=True, category="logs"))
    assert titles(vault, "zeppelin") == ["Rotation"]


@pytest.mark.parametrize("query", ["1.2.3", "v1.2.3", "what broke in V1.2.3?"])
def test_a_version_is_found_with_or_without_its_v(vault, root, query):
    for title, version in {"bare": "1.2.3", "tag": "v1.2.3", "later": "v1.2.30"}.items():
        note(root, title, f"We shipped {version} today.")
    assert sorted(titles(vault, query)) == ["bare", "tag"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_bom_is_named_and_not_searched_as_nonsense(vault, root, encoding):
    write(root, "wide.md", "# Zeppelin\n".encode(encoding))
    assert [(p.code, p.path) for p in dil.recall(vault, "z").problems] == [("not-utf8", "wide.md")]
