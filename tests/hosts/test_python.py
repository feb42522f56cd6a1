from scripts import ScriptTest

HEAD = "REGISTER 'u.py' USING jython AS u;\na = LOAD 'a.txt' AS (i:int, s:chararray);\n"


def calling(expression):
    return f"{HEAD}b = FOREACH a GENERATE {expression};\nDUMP b;"


class PythonTest(ScriptTest):
    def setUp(self):
        super().setUp()
        self.write("a.txt", "1\tann\n2\tb\0b\n\t\n")

    def test_every_kind_comes_back_as_it_went(self):
        self.write(
            "u.py",
            """
            @outputSchemaFunction("echo")
            def same(x): return x
            @schemaFunction("echo")
            def echo(schema): return schema
            """,
        )
        fields = {
            "boolean": "true", "int": "-7", "long": "9000000000", "float": "0.1", "double": "-0.0",
            "chararray": "é" * 200, "biginteger": "1" * 30, "bigdecimal": "1.50",
            "datetime": "1969-07-20T20:17:40.001-05:30", "bytearray": "raw",
            "(x:float, y:long)": "(0.1,2)", "{(x:int)}": "{(1),()}", "map[double]": "[k#1.5]",
        }  # fmt: skip
        self.write("b.txt", "\t".join(fields.values()) + "\n\n")
        schema = ", ".join(f"f{i}:{kind}" for i, kind in enumerate(fields))
        calls = ", ".join(f"u.same(f{i})" for i in range(len(fields)))
        rows = self.rows(f"{HEAD}b = LOAD 'b.txt' AS ({schema}); c = FOREACH b GENERATE {calls}; DUMP b; DUMP c;")
        self.assertEqual(rows[2:], rows[:2])

    def test_containers_of_mixed_shapes_are_made_to_fit(self):
        results = {
            "[(1, 'a'), (None, None)]": "{(1,a),(,)}",
            "None": "",
            "[]": "{}",
            "[2, None]": "{(2,),(,)}",
            "[(3.0, 4)]": "{(3,4)}",
            "{(5, 'b')}": "{(5,b)}",
        }
        for count in range(1, len(results) + 1):
            chosen = dict(list(results.items())[:count])
            self.write("u.py", f"@outputSchema('{{(n:int, s:chararray)}}')\ndef f(i): return [{', '.join(chosen)}][i]")
            self.write("a.txt", "\n".join(map(str, range(count))))
            self.assertEqual(self.rows(calling("u.f(i)")), [f"({bag})" for bag in chosen.values()])

    def test_text_may_hold_nul(self):
        self.write("u.py", "@outputSchema('chararray')\ndef twice(s): return s and s * 2")
        self.assertEqual(self.rows(calling("u.twice(s)")), ["(annann)", "(b\0bb\0b)", "()"])

    def test_streaming_python_imports_pig_util_and_its_neighbours(self):
        self.write("helper.py", "STEP = 10")
        self.write(
            "u.py",
            """
            from pig_util import outputSchema
            import helper
            @outputSchema("n:int, m:long")
            def pair(i):
                print("seen", i)
                return i and (i, i + helper.STEP)
            """,
        )
        done = self.pig(calling("u.pair(i)").replace("jython", "streaming_python"))
        self.assertEqual(done.stdout.splitlines(), ["((1,11))", "((2,12))", "()"])
        self.assertIn("seen 2", done.stderr)
        self.assertFalse((self.folder / "__pycache__").exists())

    def test_star_without_a_schema_gives_each_field(self):
        self.write("u.py", "def f(*fields): return '+'.join(x.tostring() for x in fields)")
        self.write("b.txt", "a\nb\tc\n")
        self.assertEqual(self.rows(f"{HEAD}b = LOAD 'b.txt'; c = FOREACH b GENERATE u.f(*); DUMP c;"), ["(a)", "(b+c)"])

    def test_many_batches_of_large_values(self):
        self.write("u.py", "@outputSchema('n:long')\ndef size(s): return len(s)")
        self.write("a.txt", "".join(f"{i}\t{'x' * i}\n" for i in range(1, 5001)))
        self.assertEqual(self.rows(calling("u.size(s) - i")), ["(0)"] * 5000)

    def test_an_exception_shows_the_line_the_arguments_and_the_traceback(self):
        self.write("u.py", "def inner(i):\n    return 1 // (i - 2)\ndef f(i): return inner(i)")
        shown = self.assert_fails(
            calling("u.f(i)"), "script.pig:3", "ZeroDivisionError", "were (2)", "line 2, in inner"
        )
        self.assertNotIn("drover_host", shown)

    def test_stop_iteration_loses_no_rows(self):
        self.write("u.py", "def f(i): return next(iter([]))")
        self.assert_fails(calling("u.f(i)"), "StopIteration")

    def test_a_result_that_does_not_fit_its_schema_is_an_error(self):
        for result, shown in [
            ("i / 2", "'0.5'"),
            ("2 ** 31", "'2147483648'"),
            ("'many'", "'many'"),
            ("[1]", "'{(1)}'"),
        ]:
            self.write("u.py", f"@outputSchema('n:int')\ndef f(i): return i and {result}")
            self.assert_fails(calling("u.f(i)"), f"returned {shown} where its schema declares int")

    def test_python_2_is_named(self):
        self.write("u.py", "def f(i):\n    print 'hello'\n")
        self.assert_fails(calling("u.f(i)"), "u.py:2 is Python 2 syntax")

    def test_a_host_that_dies_fails_the_job(self):
        self.write("u.py", "import os\ndef f(i): os._exit(3)")
        self.assert_fails(calling("u.f(i)"), "script.pig:3", "Python exited with status 3")

    def test_mistakes_are_found_before_the_job_runs(self):
        self.write("u.py", "def twice(i): pass\n@outputSchema('n:integer')\ndef odd(i): pass")
        self.assert_fails(calling("u.twise(i)"), "did you mean 'u.twice'")
        self.assert_fails(calling("u.twice(i, s)"), "it takes (i), but is given 2 arguments")
        self.assert_fails(calling("u.odd(i)"), "bad schema 'n:integer'")
        self.assert_fails("REGISTER 'u.rb' USING jruby AS r;", "'jruby' are not supported")

    def test_no_host_starts_unless_it_is_needed(self):
        self.write("u.py", "def f(i): pass")
        script = "REGISTER 'u.py' USING jython; REGISTER absent.jar;\n" + calling("UPPER(s)")
        self.assertEqual(self.rows(script, "-Ddrover.python=/absent", "-Ddrover.java=/absent")[0], "(ANN)")
