"""A catalogue's tables. Callers read these definitions, comments included, in `grocery://schema`."""

FORMAT = 1

TABLES = """
CREATE TABLE products (
  product_id TEXT PRIMARY KEY,  -- the same in every store
  name TEXT NOT NULL,  -- sizes share a name, so show pack_size beside it
  brand TEXT,
  pack_size TEXT,
  aisle TEXT,
  shelf TEXT,
  category_path TEXT,  -- the deepest one: 'Dairy > Yogurt > Greek'
  price_in_store REAL,  -- dollars; of weighed goods, for one typical piece or for one pound
  price_in_store_loyalty REAL,  -- for one item, also in a multi-buy; see deal_ends
  price_delivery REAL,
  price_delivery_loyalty REAL,
  unit_price TEXT,  -- as the shelf label has it; compare by the next four, which use price_in_store
  price_per_lb REAL,
  price_per_fl_oz REAL,
  price_each REAL,
  price_per_serving REAL,
  weight_lb REAL,  -- what price_in_store buys
  deal TEXT,  -- 'Buy 2 for $13.00', '$0.20 off'
  deal_quantity INTEGER,  -- how many must be bought
  deal_ends TEXT,
  calories REAL,  -- per serving, like the next three; of a "less than" line, the bound
  protein_g REAL,
  carbs_g REAL,
  fat_g REAL,
  protein_g_per_100g REAL,
  protein_g_per_dollar REAL,  -- NULL if the label is suspect or says "less than"
  label_suspect INTEGER,  -- 1: the panel's numbers contradict each other; NULL: no panel
  allergen_source TEXT,  -- 'statement', 'ingredients', or NULL: the label offers neither
  allergen_caution INTEGER,  -- 1: the label warns of allergens that it does not name
  is_sold_by_weight INTEGER,
  is_alcohol INTEGER,
  is_available INTEGER,  -- when fetched; not live stock
  is_sold_at_store INTEGER,
  upc TEXT,  -- the first code; product_upcs has all
  keywords TEXT,
  tags_filter TEXT,  -- a JSON array
  tags_popular TEXT,  -- a JSON array
  last_updated TEXT,  -- when Wegmans changed the record
  image_url TEXT,
  allergens TEXT,  -- the label's own words, mixed with handling advice
  ingredients TEXT,
  description TEXT
);
CREATE TABLE servings (
  product_id TEXT PRIMARY KEY,
  serving_size TEXT,  -- these four are the label's own words
  serving_size_unit TEXT,
  servings_per_container TEXT,
  household_measurement TEXT,
  serving_g REAL,
  serving_ml REAL,
  serving_count REAL,  -- how many servings price_in_store buys
  is_approximate INTEGER  -- 1: the count is "about", or comes from the weight
) WITHOUT ROWID;
CREATE TABLE nutrition_facts (
  product_id TEXT,
  nutrient TEXT,  -- 'Calories', 'Protein', 'Total Fat', 'Total Carbohydrate', 'Total Sugars', 'Sodium', ...
  quantity REAL,  -- per serving; a number that was never entered has no row
  unit TEXT,
  percent_daily REAL,
  category TEXT,  -- 'general' or 'vitamin'
  is_less_than INTEGER,  -- 1: the label says "less than" the quantity
  PRIMARY KEY (product_id, nutrient)
) WITHOUT ROWID;
CREATE TABLE product_allergens (
  product_id TEXT,  -- no row means unknown, never absent
  allergen TEXT,  -- milk, egg, fish, shellfish, tree nut, peanut, wheat, soy, sesame
  status TEXT,  -- the first that holds of 'declared', 'ingredient', 'precautionary', 'name', 'category'
  PRIMARY KEY (product_id, allergen)
) WITHOUT ROWID;
CREATE TABLE product_tags (
  product_id TEXT,
  tag_name TEXT,  -- gluten free is 'Gluten Free', 'NationalBrandGlutenFree' or 'Gluten Free with Oats'
  tag_type TEXT,  -- 'filter', or 'popular', which repeats some of those
  PRIMARY KEY (product_id, tag_name, tag_type)
) WITHOUT ROWID;
CREATE TABLE product_upcs (
  product_id TEXT,
  upc TEXT  -- padded with zeros to 14 digits; a produce PLU is followed by a check digit
);
CREATE TABLE categories (
  path TEXT PRIMARY KEY,
  name TEXT,
  level INTEGER,  -- from 0
  product_count INTEGER  -- with the categories below it
);
CREATE TABLE tags (name TEXT, type TEXT, product_count INTEGER);
CREATE VIEW product_categories AS
  SELECT product_id, category_path FROM products WHERE category_path IS NOT NULL;
CREATE VIRTUAL TABLE products_fts USING fts5(
  product_id UNINDEXED, name, brand, category_path, keywords,
  content=products, tokenize='porter unicode61 remove_diacritics 2'
);
"""

# `_edition` describes the snapshot. Files on disk have that name.
PRIVATE_TABLES = """
CREATE TABLE _edition (
  store TEXT, fetched_at TEXT, source TEXT, product_count INTEGER, expected_count INTEGER,
  has_allergen_data INTEGER, warning TEXT
);
CREATE TABLE _warning (data TEXT);
CREATE TABLE _coverage (what TEXT, share REAL);
CREATE TABLE _ranking (
  id INTEGER PRIMARY KEY, product_id TEXT, noun TEXT, section TEXT, categories TEXT, keywords TEXT,
  penalty REAL, allergens_unknown INTEGER
);
CREATE VIRTUAL TABLE _vocabulary USING fts5vocab(products_fts, row);
"""

# Building an index over a full table is quicker than keeping it up row by row.
FINISHING = """
INSERT INTO products_fts(products_fts, rank) VALUES ('rank', 'bm25(0, 10, 3, 2, 5)');
INSERT INTO products_fts(products_fts) VALUES ('rebuild');
CREATE INDEX products_by_category ON products(category_path COLLATE NOCASE);
CREATE INDEX products_by_name ON products(name);
CREATE INDEX products_by_aisle ON products(aisle);
CREATE INDEX products_by_price ON products(price_in_store);
CREATE INDEX products_by_protein_value ON products(protein_g_per_dollar)
  WHERE protein_g_per_dollar IS NOT NULL;
CREATE INDEX products_on_sale ON products(price_in_store_loyalty) WHERE price_in_store_loyalty IS NOT NULL;
CREATE INDEX products_by_upc ON product_upcs(upc);
"""
