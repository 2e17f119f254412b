version: 2
sources:
  - name: raw
    tables:
      - name: orders
      - name: customers
models:
  - name: orders
    columns:
      - name: id
        data_tests: [unique]
  - name: customers
    columns:
      - name: segment
        data_tests: [not_null]
