description: The outcome of each appeal. city/tickets writes it.
fields: {ticket_id: bigint, issued: date, heard: date, result: string}
