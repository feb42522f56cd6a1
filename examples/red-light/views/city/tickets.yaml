description: A year of made-up tickets. The same run writes their hearings.
fields:
  ticket_id: bigint
  date: date
  plate: string
  plate_type: string
  plate_state: string
  camera: {type: string, description: The address of the crossing}
outputs:
  hearings: city/hearings
inputs: [generate.py]
shell: python3 generate.py --cameras "$cameras" "$OUTPUT/part-00000" "$hearings/part-00000"
