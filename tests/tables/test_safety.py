"""What would give wrong rows, lose data, show a secret or download code."""

import os

from tables_case import TablesCase


class Sessions(TablesCase):
    def test_functions_that_hide_their_tables_are_refused(self):
        self.write("views/raw.yaml", "sql: SELECT 1 AS x")
        for call in ("query_table('raw')", "query('FROM raw')", "system.main.query_table('raw')"):
            self.write("views/hidden.yaml", f"sql: SELECT * FROM {call}")
            self.refused(["materialize"], 2, "views/hidden.yaml:1", "() is not supported")

    def test_a_script_sees_nothing_of_an_earlier_one(self):
        for name, value in (("a", 1), ("b", 2)):
            self.write(f"views/{name}.yaml", f"sql: CREATE MACRO f() AS {value}; SELECT f() AS x")
        self.drover("materialize", "-j1")
        self.assertEqual(self.sql("FROM a; FROM b"), ["1", "2"])

    def test_a_failed_check_shows_no_piece_of_a_secret(self):
        query = "SELECT repeat('x', n) || ${secret.PW} AS x FROM (VALUES (93), (193), (500)) t(n)"
        self.write("views/c.yaml", f"sql: {query}\nchecks: [{{sql: SELECT * FROM this}}]")
        out, err = self.start("materialize", env={**os.environ, "PW": "hunter2xyz"}).communicate(timeout=120)
        self.assertIn("x***", out + err)
        self.assertNotIn("hunt", out + err)

    def test_no_extension_is_installed(self):
        empty = self.root / "empty"
        empty.mkdir()
        settings = ("custom_extension_repository", "autoinstall_extension_repository", "extension_directory")
        offline = "".join(f"SET {name} = '{empty}';" for name in settings)
        for statement in (
            "INSTALL nothing",
            "\u2003install\u2003nothing",
            f"FORCE INSTALL nothing FROM '{empty}'",
            "EXPLAIN ANALYZE INSTALL nothing",
            "UPDATE EXTENSIONS",
            "WITH a AS (SELECT 1) UPDATE EXTENSIONS (nothing)",
            "SET autoinstall_known_extensions = true",
            'SET GLOBAL "AutoInstall_Known_Extensions" TO true',
            "RESET autoinstall_known_extensions",
            "PRAGMA autoload_known_extensions = true",
            f"IMPORT DATABASE '{empty}'",
            f"PRAGMA import_database('{empty}')",
        ):
            with self.subTest(statement):
                self.refused(["sql", offline + statement], 2, "is not supported", "never downloads")


class Changes(TablesCase):
    def test_an_environment_leaves_the_tables_of_another_alone(self):
        self.write("drover.yaml", "environments: {dev: {}}")
        self.sql("CREATE TABLE t (a int); INSERT INTO t VALUES (1)")
        for statement in ("CREATE OR REPLACE TABLE t AS SELECT 'hello' z", "DROP TABLE t"):
            self.refused(["--env", "dev", "sql", statement], 2, "environment default")
        self.drover("--env", "dev", "sql", "CREATE OR REPLACE TABLE t (a int); INSERT INTO t VALUES (2)")
        self.refused(["sql", "DROP TABLE t"], 2, "drover --env dev drop default/t")
        self.assertEqual(self.sql("FROM t"), ["1"])
        self.drover("--env", "dev", "drop", "default/t")
        self.assertEqual(self.sql("DROP TABLE t; SHOW TABLES"), [])

    def test_rows_outlive_an_edit_of_the_fields(self):
        self.write("views/t.yaml", "fields: {a: int}")
        self.sql("INSERT INTO t VALUES (1)")
        self.write("views/t.yaml", "fields: {a: {type: int, description: More}}")
        self.sql("INSERT INTO t VALUES (2)")
        self.write("views/t.yaml", "fields: {b: string, a: int}\nstoredAs: parquet")
        self.assertEqual(self.drover("show", "t"), ["|1", "|2"])
        self.refused(["sql", "INSERT INTO t VALUES ('x', 3)"], 2, "INSERT OVERWRITE TABLE")
        self.sql("INSERT OVERWRITE TABLE t SELECT * FROM t; INSERT INTO t VALUES ('x', 3)")
        self.assertEqual(self.sql("FROM t ORDER BY a"), ["|1", "|2", "x|3"])

    def test_insert_by_name(self):
        self.sql("""CREATE TABLE t (a int, b string, c int) PARTITIONED BY (p string);
                    INSERT INTO t BY NAME SELECT 'one' AS p, 'x' AS B, 1 AS a;
                    INSERT INTO t PARTITION (p = 'two') BY NAME (SELECT 2 AS c);
                    INSERT INTO t BY POSITION SELECT 3 AS c, 'y', 4 AS a, 'zero'""")
        self.assertEqual(self.sql("FROM t ORDER BY p"), ["1|x||one", "||2|two", "3|y|4|zero"])
        self.refused(["sql", "INSERT INTO t BY NAME SELECT 1 AS d"], 2, "no column 'd'")

    def test_two_stores_of_one_load_see_the_same_rows(self):
        self.sql("CREATE TABLE t (a int); INSERT INTO t VALUES (10)")
        self.pig("a = LOAD 't' USING HCatLoader();" + 2 * "STORE a INTO 't' USING HCatStorer();")
        self.assertEqual(self.sql("SELECT sum(a) FROM t"), ["30"])
