import subprocess
import sys

from tests.crawling import lines_of

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_job_with_accents_runs_in_an_ascii_locale(shell, serve):
    url = serve({"/": "<h1 class='thé'>Crème</h1>"}).url()
    job = f"seeds: [{url}]\nextract: {{café: .thé}}\noutput: é.jsonl\n"
    (shell.folder / "é.yaml").write_text(job, "utf-8")
    shell.env |= ASCII
    shell.tiercrawl("run", "é.yaml", "--rate", "off", "--tier", "http", "--job-dir", "tâche")
    assert lines_of(shell.folder / "é.jsonl")[0]["extracted"] == {"café": "Crème"}


def test_without_the_command_text_is_read_and_a_path_is_explained(shell):
    script = """if True:
        import sys
        from crawler_project.job.readers.arguments import from_value
        print(ascii(next(from_value("extract" + sys.argv[1], sys.argv[1], ""))[:2]))
        next(from_value("output", sys.argv[1], ""))"""
    command = [sys.executable, "-c", script, ".thé"]
    run = subprocess.run(command, env=shell.env | ASCII, capture_output=True, text=True)
    assert run.stdout == "(('extract', 'th\\xe9'), '.th\\xe9')\n"
    assert "set PYTHONUTF8=1" in run.stderr.splitlines()[-1]
