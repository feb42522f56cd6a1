"""The `sql` transformation, HCatLoader and HCatStorer."""

import json

from tables_case import TablesCase


class SqlViews(TablesCase):
    def test_dependencies_are_found_and_only_changed_partitions_rebuilt(self):
        self.sql("""CREATE TABLE sales (price int) PARTITIONED BY (day date);
                    INSERT INTO sales VALUES (1, '2024-01-01'), (2, '2024-01-02')""")
        self.write("views/a/daily.yaml", "parameters: {day: date}\nsql: SELECT sum(price) AS total FROM sales")
        self.write("views/a/all.yaml", "sql: WITH sales AS (FROM a.daily) SELECT sum(total) AS total FROM sales")
        self.assertEqual(self.built(), ["a/all", "a/daily/2024-01-01", "a/daily/2024-01-02"])
        self.write("views/a/daily.yaml", "parameters: {day: date}\nsql: SELECT sum(price)  AS total FROM sales -- all")
        self.assertEqual(self.built(), [])
        self.sql("INSERT INTO sales VALUES (4, '2024-01-02')")
        self.assertEqual(self.built(), ["a/all", "a/daily/2024-01-02"])
        self.assertEqual(self.sql("FROM a.all; FROM a.daily"), ["7", "1|2024-01-01", "6|2024-01-02"])

    def test_a_file_that_a_query_reads_is_an_input(self):
        self.write("rates.csv", "rate\n2\n")
        self.write("views/a/rates.yaml", "sql: FROM read_csv('rates.csv')")
        self.assertEqual(self.built(), ["a/rates"])
        self.write("rates.csv", "rate\n30\n")
        self.assertEqual(self.built(), ["a/rates"])
        self.assertEqual(self.sql("FROM a.rates"), ["30"])

    def test_a_partitions_value_stays_a_value(self):
        value = "o'; DROP TABLE t; --\\"
        parameters = f"parameters:\n  who: {{type: string, values: [{json.dumps(value)}]}}\n"
        self.write("views/a/v.yaml", parameters + "sql: SELECT ${who} AS bare, 'is ${who}' AS quoted")
        self.built()
        self.assertEqual(self.sql("FROM a.v"), [f"{value}|is {value}|{value}"])

    def test_old_partitions_are_read_as_they_were_written(self):
        parameters = "parameters:\n  n: {type: int, values: [1, 2]}\n"
        self.write("views/a/v.yaml", parameters + "sql: SELECT 'old' AS kind, 1 AS size\nstoredAs: csv")
        self.built()
        self.write("views/a/v.yaml", parameters + "sql: SELECT 2.5::double AS size, true AS fresh, 'new' AS kind")
        self.drover("materialize", "a/v/2")
        self.assertEqual(self.sql("FROM a.v"), ["1.0||old|1", "2.5|true|new|2"])


class HCatalog(TablesCase):
    def setUp(self):
        super().setUp()
        self.sql("CREATE TABLE shop.sales (item string, sold date, price float) PARTITIONED BY (country string)")
        self.write("in.txt", "tea\t2024-01-31\t3\tde\njam\t2024-02-01\t5\tfr\n")
        self.load = "a = LOAD 'in.txt' AS (item: chararray, sold: chararray, price: int, country: chararray);"

    def test_both_package_names_store_and_load(self):
        for package in ("org.apache.hcatalog.pig", "org.apache.hive.hcatalog.pig"):
            rows = self.pig(f"""{self.load} STORE a INTO 'shop.sales' USING {package}.HCatStorer();
                                b = LOAD 'shop.sales' USING {package}.HCatLoader(); DESCRIBE b; DUMP b;""")
        schema = "b: {item: chararray,sold: chararray,price: float,country: chararray}"
        self.assertEqual(rows, [schema] + 2 * ["(tea,2024-01-31,3.0,de)"] + 2 * ["(jam,2024-02-01,5.0,fr)"])

    def test_fields_match_by_name_and_a_partition_may_be_named(self):
        self.pig(
            f"{self.load} b = FOREACH a GENERATE price, item; STORE b INTO 'shop.sales' USING HCatStorer('country=it');"
        )
        self.assertEqual(self.sql("FROM shop.sales"), ["tea||3.0|it", "jam||5.0|it"])

    def test_one_script_stores_into_two_tables(self):
        self.sql("CREATE TABLE items (item string)")
        self.pig(f"""{self.load} b = FOREACH a GENERATE item;
                     STORE a INTO 'shop.sales' USING HCatStorer(); STORE b INTO 'items' USING HCatStorer();""")
        self.assertEqual(self.sql("SELECT count(*) FROM items JOIN shop.sales USING (item)"), ["2"])

    def test_a_filter_spares_partitions(self):
        self.pig(f"{self.load} STORE a INTO 'shop.sales' USING HCatStorer();")
        self.data_files("warehouse/shop/sales/country=fr")[0].write_text("jam\x01never\x01dear\n")
        script = "a = LOAD 'shop.sales' USING HCatLoader(); b = FILTER a BY country == '{}' AND price > 0; DUMP b;"
        self.assertEqual(self.pig(script.format("de")), ["(tea,2024-01-31,3.0,de)"])
        self.refused(["pig", "-e", script.format("fr")], 6, "country=fr/part-m-00000:1")

    def test_mistakes_are_named(self):
        self.refused(["pig", "-e", "a = LOAD 'sales' USING HCatLoader(); DUMP a;"], 6, "did you mean 'shop.sales'")
        store = f"{self.load} STORE a INTO 'shop.sales' USING HCatStorer('{{}}');"
        self.refused(["pig", "-e", store.format("contry=de")], 6, "not partitioned by 'contry'")
        self.refused(["pig", "-e", store.format("country=de")], 2, "country = fr")
        self.assertEqual(self.sql("FROM shop.sales"), [])
