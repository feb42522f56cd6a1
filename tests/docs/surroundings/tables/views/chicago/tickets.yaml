fields: {camera: string}
