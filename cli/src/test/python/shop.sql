CREATE TYPE order_status AS ENUM ('new', 'paid', 'sent');
CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, tags text[], joined date);
CREATE TABLE orders (
    id bigint PRIMARY KEY, customer int NOT NULL, status order_status NOT NULL, total numeric(9, 2), placed timestamptz, wait interval);
CREATE SCHEMA billing;
CREATE TABLE billing.invoices (id int PRIMARY KEY, order_id bigint, amount numeric, paper bytea);
CREATE VIEW billing.large AS SELECT id, amount FROM billing.invoices WHERE amount > 10;
CREATE TABLE visits (day date, hits int, PRIMARY KEY (day, hits)) PARTITION BY RANGE (day);
CREATE TABLE visits_2024 PARTITION OF visits FOR VALUES FROM ('2024-01-01') TO ('2025-01-01');
INSERT INTO customers VALUES (1, 'Zoë', '{a,b}', '2024-01-31'), (2, 'Bo', NULL, NULL);
INSERT INTO orders VALUES (1, 1, 'sent', 12.50, '2024-02-01 10:00+00', '2 days'), (2, 2, 'new', 3, NULL, NULL);
INSERT INTO billing.invoices VALUES (1, 1, 12.500, '\x00ff'), (2, 2, 3, NULL);
INSERT INTO visits VALUES ('2024-03-01', 7);
