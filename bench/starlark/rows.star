# What an ingestion script does: reshape each record of each page into a row.
def fetch(page):
    return [
        {"id": page * 1000 + i, "name": "item", "price": i * 0.25, "tags": ["a", "b"], "owner": {"id": i % 50}}
        for i in range(1000)
    ]

def reshape(item):
    row = {
        "id": item["id"],
        "name": item["name"],
        "total": item["price"] * 4,
        "owner_id": item["owner"]["id"],
        "note": item.get("note"),
    }
    row["tag_count"] = len(item["tags"])
    return row

checksum = 0
for page in range(400):
    for item in fetch(page):
        row = reshape(item)
        if row["note"] is None:
            checksum += row["owner_id"] + row["tag_count"] + int(row["total"])

print(checksum)
