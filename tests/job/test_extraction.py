import pytest

from crawler_project.errors import UsageError
from crawler_project.job.options.meaning import meaning_of
from crawler_project.job.options.model import JobOptions
from crawler_project.job.readers.merge import read_options


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(job):
        (tmp_path / "job.yaml").write_text(job)
        return read_options({"config": "job.yaml"})

    return read


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ("extract:\n  a: h1\n  b: {xpath: '//a['}", '3: extract.b.xpath: "//a[" is not an XPath'),
        ("extract:\n  a: //a[ends-with(., 'x')]", '"ends-with" is unknown'),
        ("extract:\n  a: //a[x:b or $c]", '"x:b" is unknown'),
        ("extract:\n  a:\n    regex: (", '3: extract.a.regex: "(" is not a regular expression'),
        ("extract:\n  a: $.a[", '2: extract.a.jsonpath: "$.a[" is not a JSONPath'),
        ("extract:\n  a: [h1, 'h2[']", "2: extract.a.fallback.selector: "),
        ("extract:\n  a:\n    fields:\n      b: 'h2['", "4: extract.a.fields.b.selector: "),
        ("extract:\n  a:\n    fields:\n      b: {xpth: a}", 'mean "extract.a.fields.b.xpath"?'),
        ("extract:\n  a: {attr: src}", '"a" needs a selector'),
        ("extract:\n  a: {selector: a, xpath: a}", "2: extract.a: give a selector or an xpath"),
        ("name: a\neach: 'li['", '2: each: "li[" is not a CSS selector'),
        ("paginate: $.a[", "1: paginate.jsonpath: "),
        ("name: a\nclean: [trim, strip_htm]", '2: unknown key "clean.strip_htm"; did you mean'),
        ("clean: {trim: a, price: b}", "a step has one name"),
        ("clean: [trim, {types: {a: itn}}]", "1: clean.types.a: item 2: should be 'int'"),
        ("clean: [keep]", "keep needs the fields"),
        ("clean: [{date: {language: xx}}]", "not a known language"),
        ("clean: [no.such.step]", 'cannot import "no.such.step"'),
        ("clean: [{json.dumps: {}}, {os.getcwd: {}}]", "cannot be called as a step"),
        ("extract: {name: h1}\nclean: [{required: nam}]", 'no field is "nam"; did you mean "name"'),
        ("extract: {a: h1}\nclean: [{rename: {a: b}}, {trim: a}]", "2: clean: item 2: trim: no"),
    ],
)
def test_refusal(read, job, message):
    with pytest.raises(UsageError, match=r"^job\.yaml:") as caught:
        read(job)
    assert message in str(caught.value)


def test_steps_may_name_what_earlier_ones_made(read):
    options = read(
        "content: text\n"
        "extract: {price: [.a, {xpath: \"//a[not(@y) or re:test(., 'a:b(')]/self::a\"}]}\n"
        "clean: [price, {word_count: text}, {defaults: {shop: Lux}}, {rename: {price: cost}},\n"
        "  {required: [cost_currency, text_word_count, shop]}, {unique: url}]"
    )
    saved = options.model_dump(mode="json", include={"content", "extract", "clean"})
    assert JobOptions.model_validate(saved) == options


def test_arguments_that_look_like_yaml():
    options = read_options(
        {"each": "[data-id]", "extract.a.regex": "[a-z]+", "extract.b": "[a, b]"}
    )
    assert (options.each, options.extract["a"].regex) == ("[data-id]", "[a-z]+")
    assert options.extract["b"].fallback[0].selector == "b"


def test_each_of_these_changes_what_records_mean(read):
    jobs = ["name: a", "each: li", "clean: [trim]", "clean: [trim, unique]", "content: markdown"]
    jobs += ["clean: [unique, trim]", "extract: {a: b}", "extract: {a: [b, c]}"]
    meanings = {str(meaning_of("site", read(job))) for job in jobs}
    assert len(meanings) == len(jobs)
    assert str(meaning_of("site", read("keep_pages: true"))) in meanings
