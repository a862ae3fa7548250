version = 'MMult6_2000';
MY_MMult = [
2000 4.487476e+01 7.815970e-14
];
