import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts import ScriptTest

HEAD = "REGISTER 'lib/*.jar';\na = LOAD 'a.txt' AS (i:int, s:chararray, raw);\n"


class JavaTest(ScriptTest):
    @classmethod
    def setUpClass(cls):
        classes = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        sources = Path(__file__).parent.glob("java/**/*.java")
        javac = Path(os.environ["JAVA_TOOLS"]) / "javac"
        subprocess.run(
            [javac, "-J-XX:TieredStopAtLevel=1", "-cp", os.environ["PIG_API"], "-d", classes / "all", *sources],
            check=True,
        )
        (classes / "all/example/Samples$Absent.class").unlink()
        cls.jar = shutil.make_archive(classes / "samples", "zip", classes / "all")

    def setUp(self):
        super().setUp()
        self.write("a.txt", "1\tann\t7\n2\tété\t8\n2\t\t\n")
        (self.folder / "lib").mkdir()
        shutil.copy(self.jar, self.folder / "lib/samples.jar")

    def script(self, text):
        """Each sample is a nested class, which gets its short name here."""
        return HEAD + text.replace("@", "example.Samples\\$")

    def test_constructors_filters_overloads_and_the_context(self):
        rows = self.rows(
            self.script("""
            SET greeting 'hello';
            DEFINE Pad @Pad('*', '5'); DEFINE Odd @Odd(); DEFINE Kind @Kind(); DEFINE Names @Names();
            b = FOREACH (FILTER a BY NOT Odd(i)) GENERATE Pad(s), Kind(i), Kind(s), Kind(1.5f), Names(i, s);
            DESCRIBE b; DUMP b;
            """)
        )
        self.assertEqual(rows, [
            "b: {padded: chararray,chararray,chararray,chararray,names: {(name: chararray)}}",
            "(**été,Long,String,Double,{(i),(s),(hello)})",
            "(,Long,NULL,Double,{(i),(s),(hello)})",
        ])  # fmt: skip

    def test_aggregates_of_each_style(self):
        rows = self.rows(
            self.script("""
            DEFINE Staged @Staged(); DEFINE OnlyStaged @OnlyStaged(); DEFINE Running @Running();
            b = FOREACH (GROUP a BY i) GENERATE group, Staged(a.i), OnlyStaged(a.i), Running(a.i); DUMP b;
            """)
        )
        self.assertEqual(sorted(rows), ["(1,1,1,1)", "(2,4,4,4)"])

    def test_every_kind_comes_back_as_it_went(self):
        self.write(
            "b.txt",
            f"({'é' * 200},true,1,2,0.1,-0.0,{'9' * 30},1.50,2021-03-07T10:00:00.001+05:30,raw,{{(1),()}},[k#v])\n\n",
        )
        rows = self.rows(
            self.script("""
            DEFINE Same @Same();
            b = LOAD 'b.txt' AS (t:(a:chararray, b:boolean, c:int, d:long, e:float, f:double, g:biginteger,
                                    h:bigdecimal, i:datetime, j, k:{(x:int)}, l:[]));
            c = FOREACH b GENERATE Same(t); DUMP b; DUMP c;
            """)
        )
        self.assertEqual(rows[2:], rows[:2])

    def test_joda_time(self):
        script = self.script("DEFINE Next @NextDay(); b = FOREACH (LIMIT a 1) GENERATE Next('28/02/2024'); DUMP b;")
        self.assertEqual(self.rows(script), ["(Thu 29 Feb 2024-02-29T00:00:00.000Z)"])

    def test_joda_patterns_parse(self):
        parsed = {
            "20240229\tyyyyMMdd": "2024-02-29T00:00:00.000Z",
            "3/7/2021 12:05 am\tMM/dd/yyyy hh:mm a": "2021-03-07T00:05:00.000Z",
            "07/MARCH/2021T14.5 +05:30\tdd/MMM/YYYY'T'HH.SSS Z": "2021-03-07T14:00:00.500+05:30",
        }
        self.write("b.txt", "\n".join(parsed))
        script = self.script("b = LOAD 'b.txt' AS (s:chararray, p:chararray); DEFINE F @Reformat();")
        script += "c = FOREACH b GENERATE F(s, p); DUMP c;"
        self.assertEqual(self.rows(script), [f"({time})" for time in parsed.values()])
        self.write("b.txt", "20230229\tyyyyMMdd")
        self.assert_fails(script, "'20230229' is not a datetime")

    def test_side_files_are_found_through_mounts(self):
        self.write("lib/first.txt", "one")
        self.write("lib/second.txt", "two")
        script = self.script("DEFINE F @Lookup(); b = FOREACH (LIMIT a 1) GENERATE F('hdfs://cluster/lib'); DUMP b;")
        done = self.pig(script, "--mount", f"hdfs://cluster={self.folder}")
        self.assertEqual(done.stdout, "(onetwo)\n", done.stderr)
        self.assertIn("reading second.txt", done.stderr)
        self.assertFalse((self.folder / "cached").is_symlink())

    def test_what_datafu_relies_on(self):
        script = """
            DEFINE Encode @Encode(); DEFINE Input @Input();
            b = FOREACH (GROUP a ALL) GENERATE Encode(group), Input(a, a.s, a.(i, s), 'k', null); DUMP b;
            """
        schema = (
            "{a: {(i: int,s: chararray,raw: bytearray)},{(s: chararray)},{(i: int,s: chararray)},chararray,bytearray}"
        )
        self.assertEqual(self.rows(self.script(script)), [f"(YWxs,{schema})"])

    def test_a_host_that_dies_fails_the_job(self):
        script = self.script("DEFINE F @Halt(); b = FOREACH a GENERATE F(i); DUMP b;")
        self.assert_fails(script, "script.pig:3", "Java exited with status 7")

    def test_invokers_need_no_jar(self):
        rows = self.rows("""
            DEFINE Decode InvokeForString('java.net.URLDecoder.decode', 'String String');
            DEFINE Larger InvokeForLong('java.lang.Math.max', 'long long');
            DEFINE Length InvokeForInt('java.lang.String.length', 'String', 'false');
            a = LOAD 'a.txt' AS (i:int, s:chararray);
            b = FOREACH (LIMIT a 1) GENERATE Decode('a%20b', 'UTF-8'), Larger(i, 5L), Length(s); DUMP b;
            """)
        self.assertEqual(rows, ["(a b,5,3)"])

    def test_a_jar_can_replace_a_built_in_function(self):
        script = self.script("b = FOREACH (LIMIT a 1) GENERATE datafu.pig.util.IntToBool(i); DUMP b;")
        self.assertEqual(self.rows(script), ["(true)"])
        self.assertEqual(self.rows(script, "-Ddrover.functions=jar"), ["(from the jar)"])

    def test_an_exception_shows_the_line_and_the_stack(self):
        script = self.script("DEFINE Odd @Odd();\nb = FILTER a BY Odd(s);\nDUMP b;")
        shown = self.assert_fails(script, "script.pig:4", "ClassCastException", "were (ann)", "Odd.exec(Samples.java:")
        self.assertNotIn("drover.host", shown)

    def test_what_is_missing_is_named(self):
        call = "b = FOREACH a GENERATE F(i, s); DUMP b;"
        self.assert_fails(self.script("DEFINE F example.Nothing();" + call), "unknown function 'example.Nothing'")
        self.assert_fails(self.script("DEFINE F @Needy();" + call), "needs the class example.Samples$Absent")
        self.assert_fails(self.script("DEFINE F @Pad('x');" + call), "has no constructor for 1 string")
        self.assert_fails(self.script("DEFINE F @Kind();" + call), "it takes {long} or {double} or {chararray}")
        self.assert_fails(
            "REGISTER gone.jar; a = LOAD 'a.txt'; b = FOREACH a GENERATE x.y.Z($0); DUMP b;", "found no gone.jar"
        )
