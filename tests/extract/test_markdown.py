import pytest

from tests.extract.pages import records

KATEX = """<span class=katex><span class=katex-mathml><math><semantics><mrow><mi>E</mi></mrow>
<annotation encoding="application/x-tex">E=mc^2</annotation></semantics></math></span><span
class=katex-html aria-hidden=true><span>E</span></span></span>"""
CODE = "```python\nif a:\n    b()\n```"
TABS = "**pip**\n\n```\npip add\n```\n\n**uv**\n\n```\nuv add\n```"

CASES = [
    ("<p>Use &lt;div&gt; if a &lt; b, or <code>&lt;p&gt;</code>", r"Use \<div> if a < b, or `<p>`"),
    ("<pre class=lang-python><ol class=linenums><li>if a:<li>    b()</ol></pre>", CODE),
    (
        "<picture><source data-srcset='/a.webp 1x'><img src='data:,' alt=Lamp></picture>",
        "![Lamp](https://shop.test/a.webp)",
    ),
    (f"<p>So {KATEX}.", "So $E=mc^2$."),
    (f"<span class=katex-display>{KATEX}</span>", "$$E=mc^2$$"),
    ('<p><span class=MathJax>a2</span><script type="math/tex">a^2</script>', "$a^2$"),
    (r'<script type="math/tex; mode=display">a<b \\ *c*</script>', r"$$a<b \\ *c*$$"),
    (
        """<p><mjx-container><svg></svg><mjx-assistive-mml><math><mfrac><mn>1</mn><msup><mi>x</mi>
        <mn>2</mn></msup></mfrac></math></mjx-assistive-mml></mjx-container>""",
        r"$\frac{1}{x^2}$",
    ),
    (
        r"""<p><span class=mwe-math-element><span style="display: none"><math
        alttext="{\displaystyle n!}"><mi>n</mi></math></span><img src=/n.svg alt=n!></span>""",
        "$n!$",
    ),
    (r"<p>Let \(a_1 \\ b\), not <code>\(c\)</code>", r"Let $a_1 \\ b$, not `\(c\)`"),
    (
        """<div class=highlight-python><table><tr><td><pre>1\n2</pre>
        <td><pre>if a:\n    b()</pre></table></div>""",
        CODE,
    ),
    (
        """<pre><code class=language-python><table><tr><td class=hljs-ln-numbers><td>if a:
<tr><td class=hljs-ln-numbers><td class=hljs-ln-code>    b()</table></code></pre>""",
        CODE,
    ),
    (
        """<pre data-language=python><span class=linenos>1</span>if <a href=/a>a</a>:
<span class=ln>2</span>    b()<button>Copy</button></pre>""",
        CODE,
    ),
    (
        """<table class=lang-python><tr><td class=gutter><div>1</div><div>2</div><td class=code><div
        class=line><code>if a:</code></div><div class=line>&nbsp;   b()</div></table>""",
        CODE,
    ),
    (
        "<table><tr><td>1<td><code>a</code><tr><td>2<td><code>b</code></table>",
        "| 1 | `a` |\n| --- | --- |\n| 2 | `b` |",
    ),
    (
        """<ul role=tablist><li role=tab>pip<li role=tab>uv</ul><div><div role=tabpanel><pre>pip add
</pre></div><div role=tabpanel hidden><pre>uv add</pre></div></div>""",
        TABS,
    ),
    (
        """<div class=tabbed-labels><label>pip</label><label>uv</label></div>
        <div><div><pre>pip add</pre></div><div><pre>uv add</pre></div></div>""",
        TABS,
    ),
    ("<img src=/blank.gif data-src=/lamp.jpg alt=Lamp>", "![Lamp](https://shop.test/lamp.jpg)"),
    (
        "<img src=/blank.gif alt=Lamp><noscript><img src=/lamp.jpg></noscript>",
        "![Lamp](https://shop.test/lamp.jpg)",
    ),
    ("<p>10<sup>3</sup> of H<sub>2</sub>O on the 1<sup>st</sup>", "10^3^ of H~2~O on the 1st"),
    ("<h3><button aria-expanded=false>Returns</button></h3><p>Yes", "### Returns\n\nYes"),
    ("<p><button>GET /lamps</button><button>Share</button>", "GET /lamps"),
    ("<p>a <?php echo 1; ?>b</p><?php echo 2; ?>", "a b"),
]


@pytest.mark.parametrize("doctype", ["", '<!DOCTYPE html SYSTEM "about:legacy-compat">'])
@pytest.mark.parametrize(("markup", "markdown"), CASES)
def test_markdown_says_what_the_page_says(doctype, markup, markdown):
    body = f"{doctype}<body><main><h1>Notes</h1><p>Start</p>{markup}<p>End</main>"
    [record] = records(body, content="markdown")
    assert record["markdown"] == f"# Notes\n\nStart\n\n{markdown}\n\nEnd"


def test_a_formula_is_in_the_text_once():
    assert records(f"<p>{KATEX}", content="text")[0]["text"] == "E"


@pytest.mark.parametrize(
    "block",
    [
        '{"name": "Tom &amp; Jo&#39;s &quot;arc&quot;", "url": "/?a=1&copy=2"}',
        r"""{&quot;name&quot;: &quot;Tom &amp; Jo&#39;s \&quot;arc\&quot;&quot;,
        &quot;url&quot;: &quot;/?a=1&amp;copy=2&quot;}""",
    ],
)
def test_entities_in_json_ld_are_decoded(block):
    [record] = records(f"<script type=application/ld+json>{block}</script>", content="structured")
    assert record["structured"]["json_ld"] == [{"name": 'Tom & Jo\'s "arc"', "url": "/?a=1&copy=2"}]
