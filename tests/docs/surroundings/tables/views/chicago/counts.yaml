parameters: {day: date}
fields: {camera: string}
