\copy (SELECT id, public_id, email, name, country, tier, referred_by, to_json(tags), prefs, encode(avatar, 'hex'), born, is_active, last_ip, created_at FROM customers ORDER BY id) TO 'customers.csv' CSV
\copy (SELECT * FROM categories) TO 'categories.csv' CSV
\copy (SELECT id, trim(sku), name, category_id, price, cost, weight, attrs, to_json(sizes) FROM products) TO 'products.csv' CSV
\copy (SELECT * FROM orders ORDER BY id) TO 'orders.csv' CSV
\copy (SELECT * FROM order_items ORDER BY 1, 2) TO 'order_items.csv' CSV
\copy (SELECT * FROM events ORDER BY id) TO 'events.csv' CSV
\copy (SELECT * FROM email_log) TO 'email_log.csv' CSV
\copy (SELECT * FROM billing.subscriptions) TO 'subscriptions.csv' CSV
\copy (SELECT id, subscription_id, amount, fee::numeric, issued, due, paid_at FROM billing.invoices) TO 'invoices.csv' CSV
