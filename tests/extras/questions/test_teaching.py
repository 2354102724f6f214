"""`train questions`, and files of questions."""

import json
import re
import shlex

import pytest

import foodkg_store
from foodkg_store.core.errors import BadInput
from foodkg_store.extras.questions.asking import ask
from foodkg_store.extras.questions.files import read_examples, read_questions
from foodkg_store.extras.questions.settings import QuestionSettings
from foodkg_store.extras.questions.training import train_questions
from tests.extras.questions.conftest import KITCHEN, answered, context_of
from tests.support import ROOT, foodkg


def test_examples_teach_wordings_and_outlive_new_predicates(tmp_path):
    context, question = context_of(KITCHEN.read_text(), tmp_path), "who should avoid risotto?"
    assert ask(context, [question])[0].answers == []
    report = train_questions(
        context, QuestionSettings([ROOT / "examples" / "kitchen-questions.csv", ("why?", ["egg"])])
    )
    assert (report["examples"], report["learned_from"]) == (7, 6)
    later = context_of(KITCHEN.read_text() + ":egg :aaa :bbb .", tmp_path)
    assert answered(later, question) == ["lactose"]
    assert answered(later, "who do we buy tomatoes from") == ["Hill Farm"]
    assert answered(later, "what does Hill Farm supply") == ["egg", "onion", "tomato"]
    assert ask(later, ["what is the price of risotto"])[0].answers == []
    with pytest.raises(BadInput, match="No path"):
        train_questions(later, QuestionSettings([("what goes into risotto", ["granite"])]))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "\ufeffin soup, what?\tleek|salt\r\n\r\n"),
        ("a.csv", 'Our questions\n\nid;Question;Answers\n1;"in soup, what?";leek|salt\n2;;\n'),
        ("a.csv", '"in soup, what?",leek|salt\n'),
        ("a.tsv", '"in soup, what?"\t"leek|salt"\n'),
        ("a.tsv", "leek|salt\tin soup, what?\n"),
        ("a.jsonl", '{"question": "in soup, what?", "answers": ["leek|salt"]}\n'),
        ("a.json", '[{"Question": "in soup, what?", "answer": "leek|salt"}]'),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert read_examples(tmp_path / name) == [("in soup, what?", ["leek|salt"])]
    assert read_questions(tmp_path / name) == ["in soup, what?"]


def test_a_file_without_answers_or_in_another_encoding_is_refused(tmp_path):
    (file := tmp_path / "a.txt").write_bytes("what is in crème brûlée\n".encode("cp1252"))
    with pytest.raises(BadInput, match="--encoding"):
        read_questions(file)
    with pytest.raises(BadInput, match="no answers"):
        read_examples(file, "cp1252")


def test_the_commands_of_the_docs_and_the_python_api(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    page, data = (ROOT / "docs" / "questions.md").read_text(), tmp_path / "data"
    for command, shown in re.findall(r"^\$ foodkg (.*)\n((?:(?!\$|```).*\n)*)", page, re.MULTILINE):
        assert foodkg(*shlex.split(command), data=data).stdout.strip() == shown.strip() or not shown
    lines = foodkg("ask", "--file", "-", "--format", "json", stdin="who supplies rice\nhello\n", data=data).stdout
    found, missing = map(json.loads, lines.splitlines())
    assert (found["answers"], missing["answers"], missing["sparql"]) == (
        ["https://example.org/kitchen/oldMill"],
        [],
        None,
    )
    with foodkg_store.open(data) as graph:
        assert [row["answer"] for row in graph.query(found["sparql"])] == found["answers"]
        assert graph.ask("what goes into biryani?").labels == ["cumin", "onion", "rice"]
        assert graph.status()["models"]["questions"]["state"] == "current"
