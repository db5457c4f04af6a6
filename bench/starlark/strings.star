# Building, splitting, searching and formatting text.
def run():
    total = 0
    for i in range(200000):
        line = "%d,Customer %d, user%d@Example.com ,%s" % (i, i % 977, i, "open" if i % 3 else "closed")
        number, name, email, status = line.split(",")
        email = email.strip().lower()
        if email.endswith(".com") and "@" in email:
            total += len(email[:email.find("@")])
        label = f"{name.replace(' ', '_').upper()}-{int(number):06d}"
        total += len("|".join([label, status, email]))
    return total

print(run())
