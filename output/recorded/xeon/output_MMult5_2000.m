version = 'MMult5_2000';
MY_MMult = [
2000 3.740866e+01 7.815970e-14
];
