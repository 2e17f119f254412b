{{ config(materialized='view', alias='Staged_Customers') }}
select * from {{ source('raw', 'customers') }}
