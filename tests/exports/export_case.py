"""A daily view with exports, and one with a value of every type."""

from scheduler.project_case import ProjectCase

AWKWARD = 'tab\t, "quote"\nline \\N \\. é'
ALL_TYPES = """
SELECT true AS yes, 9007199254740993::BIGINT AS big, 0.1::DOUBLE + 0.2::DOUBLE AS sum, 'nan'::DOUBLE AS nan,
  12345678901234567890.12::DECIMAL(22,2) AS price, DATE '2024-01-31' AS "Date",
  TIMESTAMP '2024-01-31 07:00:00.123456' AS "at", '\\x00\\xFF'::BLOB AS bytes, [1, NULL] AS list, {'a': 'x'} AS "order",
  '' AS empty, NULL::VARCHAR AS nothing, 'tab' || chr(9) || ', "quote"' || chr(10) || 'line \\N \\. é' AS awkward
"""


class ExportCase(ProjectCase):
    def exported(self, exports):
        self.days(d01="a\t1\nb\t2\n", d02="c\t3\n")
        self.daily("s/out", more=f"exports: {exports}")

    def all_types(self, exports):
        self.write("views/s/types.sql", ALL_TYPES)
        self.view("s/types", f"sql: {{script: types.sql}}\nexports: {exports}")

    def exports(self, partition="s/out/2024-01-01"):
        return {each["name"]: each["status"] for each in self.entries("views", partition)[partition]["exports"]}
