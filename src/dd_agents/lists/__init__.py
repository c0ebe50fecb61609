"""The lists on which a deal team spends its first days. Each is worked out from the store when it is asked for.

contracts       which documents count as contracts
clauses         the clause table: contracts by topics
clause_report   that table as people read it
index_report    the index and the omissions, which `facts` works out, as people read them

report          what any list looks like to a reader, whatever the format
text, workbook, html    write a report
"""
